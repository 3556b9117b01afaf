#include "cli/protocols/commands.hpp"

#include <algorithm>

#include "cli/commands/results.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/device_steps.hpp"
#include "cli/protocols/log_commands.hpp"
#include "cli/protocols/lookalike_guard.hpp"
#include "cli/protocols/party_stores.hpp"
#include "cli/protocols/reports.hpp"
#include "cli/protocols/status_command.hpp"
#include "cli/protocols/vetting.hpp"
#include "cli/routes/follow.hpp"
#include "cli/routes/route_commands.hpp"
#include "core/protocol/arguments.hpp"
#include "core/protocol/identification/split.hpp"
#include "core/protocol/login/server.hpp"
#include "core/protocol/routes/router.hpp"
#include "core/protocol/tuning.hpp"
#include "core/store/policy.hpp"

namespace fetool {
namespace {

using SharedArguments = std::shared_ptr<const ArgumentList>;

void add_arguments(Command& command, const Step& step, const ArgumentList& arguments, bool alone) {
  for (const ArgumentType& wanted : step.arguments) {
    const Argument& argument = argument_of(arguments, wanted.type);
    add_unlisted(command.options, argument.options(step, alone));
    if (argument.reads_inputs || wanted.type == typeid(Ids)) {
      command.takes = argument.reads_inputs ? user_data : operands;
    }
  }
}

// What the steps take, make and offer. A step that is `alone` reads and writes its messages.
Command command_for(const Protocol& protocol, std::string_view party, std::string_view verb,
                    std::span<const Step> steps, const ArgumentList& arguments, bool alone) {
  Command command{party, verb, nothing, nothing};
  for (const Step& step : steps) {
    add_arguments(command, step, arguments, alone);
    if (is_printed(step.result) || step.result == typeid(identification::Split)) {
      command.makes = is_printed(step.result) ? results : new_folder;
    }
    // A score stays with the party that sees it.
    if (step.result == typeid(Verdicts) && (party == everyone || routes::plays(party, step))) {
      command.options.push_back(is_login(protocol) ? show_score_option : lookalikes_option);
    }
  }
  if (steps.front().takes != nullptr && command.takes == user_data) {
    command.options.push_back(challenge_option);
  } else if (steps.front().takes != nullptr) {
    command.takes = steps.front().takes->name;
  }
  if (steps.back().makes != nullptr) {
    command.makes = steps.back().makes->name;
  }
  return command;
}

Command step_command(const Protocol& protocol, std::string_view party, const Step& step,
                     const SharedArguments& arguments) {
  Command command = command_for(protocol, party, step.name, {&step, 1}, *arguments, true);
  command.condition = step.condition;
  command.run = [&step, arguments](Call& call) { Invocation(call, *arguments).run({&step, 1}); };
  return command;
}

Command exchange_command(const Protocol& protocol, std::string_view party, const Exchange& exchange,
                         const SharedArguments& arguments) {
  Command command = command_for(protocol, party, exchange.name, exchange.steps, *arguments, false);
  command.run = [&exchange, arguments](Call& call) { Invocation(call, *arguments).run(exchange); };
  command.uses_routes = party != everyone;
  if (command.uses_routes) {
    command.options.push_back(timeout_option);
  }
  if (exchange.name == "enroll" && protocol.find_exchange(Exchange::vetting) != nullptr) {
    command.options.push_back(unique_option);
  }
  if (exchange.decides()) {
    command.options.push_back(follow_option);
  }
  return command;
}

void refuse_rekey(Call& call) {
  throw usage_error("{} has no gallery key that the server could change; it needs re-enrolment",
                    call.workflow.name)
      .with_hint("`fetool enroll --replace` gives a person a new record and voids the old");
}

Json facts_beside(const Protocol& protocol, const FileReader& file) {
  const Role* role = protocol.find_role(party_of(file.header()));
  const bool has_facts = role != nullptr && role->kind == Role::single;
  const auto database = has_facts ? store_beside(file) : std::nullopt;
  if (!database) {
    return Json::object();
  }
  Json facts = protocol.facts != nullptr ? protocol.facts(role->name, *database) : Json::object();
  facts.update(tuned(Json::object(), store::Policy::of(*database).tuning));
  return facts;
}

}  // namespace

Workflow with_protocol(Workflow workflow, const Protocol& protocol, ArgumentList arguments) {
  std::ranges::move(common_arguments(), std::back_inserter(arguments));
  const auto shared = std::make_shared<const ArgumentList>(std::move(arguments));
  workflow.protocol = &protocol;
  workflow.kinds = protocol.kinds();
  workflow.create = [&protocol](SetupFolder& folder) { protocol.create(protocol, folder); };
  workflow.inspect_state = [&protocol](const auto& file) { return facts_beside(protocol, file); };
  std::vector<Command>& commands = workflow.commands;
  for (const Exchange& exchange : protocol.exchanges) {
    if (!exchange.name.empty()) {
      commands.push_back(exchange_command(protocol, everyone, exchange, shared));
      for (const std::string_view starter : exchange.starters) {
        commands.push_back(exchange_command(protocol, starter, exchange, shared));
      }
    }
    for (const Step& step : exchange.steps) {
      for (std::size_t i = 0; i < step.roles.size() && !step.name.empty(); ++i) {
        commands.push_back(step_command(protocol, step.roles[i], step, shared));
      }
    }
  }
  if (is_login(protocol)) {
    commands.push_back({server_role, "gallery rekey", nothing, nothing, {}, refuse_rekey});
  }
  add_device_commands(workflow);
  add_log_commands(workflow);
  add_status_command(workflow);
  add_route_commands(workflow);
  return workflow;
}

}  // namespace fetool
