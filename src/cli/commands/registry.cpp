#include "cli/commands/registry.hpp"

#include <algorithm>

#include "cli/functions/function_hiding/workflow.hpp"
#include "cli/functions/multi_client/workflow.hpp"
#include "cli/functions/paillier/workflow.hpp"
#include "cli/functions/quadratic/workflow.hpp"
#include "cli/functions/rlwe/workflow.hpp"
#include "cli/functions/sum/workflow.hpp"
#include "cli/protocols/grote/workflow.hpp"
#include "cli/protocols/iris/workflow.hpp"
#include "cli/protocols/ltp/workflow.hpp"
#include "cli/protocols/monchi/workflow.hpp"
#include "cli/protocols/shade/workflow.hpp"
#include "cli/protocols/trio/workflow.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool {

const std::vector<Workflow>& all_workflows() {
  static const std::vector<Workflow> workflows{
      // Functional encryption.
      rlwe::workflow(),
      paillier::workflow(),
      function_hiding::workflow(),
      quadratic::workflow(),
      multi_client::workflow(),
      sum::workflow(),
      // Biometrics.
      shade::workflow(),
      iris::workflow(),
      iris::keyserver_workflow(),
      ltp::workflow(),
      trio::workflow(),
      monchi::workflow(),
      grote::workflow(),
  };
  return workflows;
}

const Workflow* find_workflow(std::string_view name) {
  const auto found = std::ranges::find(all_workflows(), name, &Workflow::name);
  return found == all_workflows().end() ? nullptr : &*found;
}

const Workflow& workflow_named(const std::string& name) {
  if (const Workflow* workflow = find_workflow(name)) {
    return *workflow;
  }
  std::vector<std::string> names;
  for (const Workflow& workflow : all_workflows()) {
    names.emplace_back(workflow.name);
  }
  throw usage_error("no scheme is called {}", in_quotes(name)).with_hint(suggest(name, names));
}

const Workflow& workflow_of(const Header& header, const std::string& file) {
  const Workflow* workflow = find_workflow(header.setup.scheme);
  if (workflow == nullptr || workflow->find_kind(header.kind) == nullptr) {
    throw bad_input("{}: this fetool knows no {} of the scheme {}", file, in_quotes(header.kind),
                    in_quotes(header.setup.scheme))
        .with_hint("it may need a newer fetool");
  }
  return *workflow;
}

}  // namespace fetool
