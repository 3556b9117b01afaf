#include "cli/protocols/iris/workflow.hpp"

#include <algorithm>

#include "cli/protocols/commands.hpp"
#include "cli/protocols/iris/settings.hpp"
#include "cli/protocols/samples.hpp"
#include "cli/protocols/tokens.hpp"
#include "core/protocols/iris/protocol.hpp"
#include "core/protocols/iris/settings.hpp"

namespace fetool::iris {
namespace {

ArgumentList arguments() {
  ArgumentList all = token_arguments();
  std::ranges::move(sample_arguments({.takes_eyes = true}), std::back_inserter(all));
  return all;
}

}  // namespace

Workflow workflow() {
  return with_protocol(
      {.name = "iris",
       .summary = "1:1 iris login, where the server never sees a code",
       .example = "--layout open-iris --threshold 0.37",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"layout", "daugman"}},
                  {{"layout", "open-iris"}},
                  {{"layout", "iris-mpc"}},
                  {{"layout", "masek"}}},
       .bench = [](const Options& options, Bench& timer) { bench("iris", options, timer); }},
      protocol(), arguments());
}

Workflow keyserver_workflow() {
  return with_protocol(
      {.name = keyserver_scheme,
       .summary = "the same login with a key server, which makes fresh keys for every attempt",
       .example = "--layout daugman --params biometric-standard",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"params", "biometric-standard"}},
                  {{"params", "biometric-high"}},
                  {{"layout", "open-iris"}}},
       .bench = [](const Options& options,
                   Bench& timer) { bench(keyserver_scheme, options, timer); }},
      keyserver_protocol(), arguments());
}

}  // namespace fetool::iris
