#include "cli/protocols/grote/workflow.hpp"

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/grote/settings.hpp"
#include "cli/protocols/samples.hpp"
#include "core/protocols/grote/protocol.hpp"

namespace fetool::grote {
namespace {

std::size_t probes_at_once(Site& /*site*/) {
  return 16;
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* length, const char* pooling) {
    return Options{{"length", length}, {"threshold", "0.6"}, {"pooling", pooling}};
  };
  return with_protocol(
      {.name = "grote",
       .summary = "1:N face search on a single server; it trusts the gate",
       .example = "--length 128 --threshold 0.6",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {listed("128", "exact"), listed("512", "exact"), listed("128", "power")},
       .bench = bench},
      protocol(), sample_arguments({.probes_at_once = probes_at_once}));
}

}  // namespace fetool::grote
