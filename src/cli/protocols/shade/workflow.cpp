#include "cli/protocols/shade/workflow.hpp"

#include <algorithm>

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/samples.hpp"
#include "cli/protocols/shade/settings.hpp"
#include "cli/protocols/tokens.hpp"
#include "core/protocols/shade/client.hpp"
#include "core/protocols/shade/protocol.hpp"

namespace fetool::shade {
namespace {

// So that a vector which would round badly is refused before any verdict.
void check_sample(Site& site, const Sample& sample) {
  site.common<Scheme>().choose(sample);
}

}  // namespace

Workflow workflow() {
  ArgumentList arguments = token_arguments();
  std::ranges::move(sample_arguments({.takes_eyes = true, .check = check_sample}),
                    std::back_inserter(arguments));
  arguments.push_back(argument<Presence>(
      {}, [](const Invocation& running) { return Presence{running.runs_whole_exchange()}; }));
  return with_protocol(
      {.name = "shade",
       .summary = "1:1 login by iris or embedding, which a stolen device cannot cheat",
       .example = "--layout open-iris --threshold 0.37",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"layout", "daugman"}},
                  {{"layout", "open-iris"}},
                  {{"length", "512"}, {"threshold", "0.5"}},
                  {{"length", "128"}, {"metric", "euclidean"}, {"threshold", "0.55"}}},
       .bench = bench},
      protocol(), std::move(arguments));
}

}  // namespace fetool::shade
