#include "cli/protocols/grote/workflow.hpp"

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/embeddings.hpp"
#include "cli/protocols/grote/settings.hpp"
#include "core/protocols/grote/protocol.hpp"

namespace fetool::grote {
namespace {

EmbeddingTask embedding_task(Site& site) {
  constexpr std::size_t probes_at_once = 16;
  const Parameters parameters = site.params(parameters_from_json);
  return {{embedding::Metric::cosine, parameters.threshold}, parameters.length, probes_at_once};
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* length, const char* pooling) {
    return Options{{"length", length}, {"threshold", "0.6"}, {"pooling", pooling}};
  };
  return with_protocol(
      {.name = "grote",
       .summary = "1:N face identification on a single server, which compares under encryption",
       .example = "--length 128 --threshold 0.6",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {listed("128", "exact"), listed("512", "exact"), listed("128", "power")},
       .bench = bench},
      protocol(), embedding_arguments(embedding_task));
}

}  // namespace fetool::grote
