#include "cli/protocols/invocation.hpp"

#include <algorithm>

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/reports.hpp"
#include "cli/protocols/tokens.hpp"
#include "cli/protocols/vetting.hpp"
#include "cli/routes/follow.hpp"
#include "core/protocol/routes/router.hpp"

namespace fetool {

const Argument& argument_of(const ArgumentList& all, std::type_index type) {
  const auto found = std::ranges::find(all, type, &Argument::type);
  if (found == all.end()) {
    throw std::logic_error(fmt::format("nothing supplies a step's {}", type.name()));
  }
  return *found;
}

Invocation::Invocation(Call& running, const ArgumentList& arguments)
    : call(running),
      site(*call.workflow.protocol, call.keys, call.passphrase, call.command.party == everyone),
      arguments_(arguments) {}

Invocation::~Invocation() = default;

TokenFiles& Invocation::tokens() {
  if (!tokens_) {
    tokens_ = std::make_unique<TokenFiles>(call, site);
  }
  return *tokens_;
}

void* Invocation::find_argument(std::type_index type) {
  return values_.at(type).get();
}

// Where the inputs are the user's samples, the message that they answer comes with --challenge.
Mailbox Invocation::read_messages(const Step& first, bool has_samples) {
  Mailbox mailbox;
  if (first.takes == nullptr) {
    return mailbox;
  }
  const std::string_view kind = first.takes->name;
  if (has_samples) {
    mailbox.post(read_challenge(call, kind));
  } else if (!first.takes_all) {
    mailbox.post(Envelope(std::move(call.only_input().file(kind, call.setup()))));
  } else {
    while (auto input = call.inputs.take()) {
      mailbox.post(Envelope(std::move(input->file(kind, call.setup()))));
    }
  }
  return mailbox;
}

void Invocation::run(std::span<const Step> steps) {
  for_each_sample(steps, [&](const Mailbox& messages) { run_steps(steps, site, messages, *this); });
}

void Invocation::run(const Exchange& exchange) {
  const auto run_input = [&] {
    for_each_sample(exchange.steps, [&](const Mailbox& messages) {
      const auto run_once = [&] {
        if (call.command.uses_routes) {
          run_over_routes(exchange);
        } else {
          run_steps(exchange.steps, site, messages, *this);
        }
      };
      if (exchange.name == "enroll" && call.options.has(unique_option.name)) {
        enrol_if_unique(*this, run_once);
      } else {
        run_once();
      }
    });
  };
  if (!call.options.has(follow_option.name)) {
    run_input();
    return;
  }
  // So that a wrong passphrase ends the command, and does not fail each probe.
  for (const FileReader& key : call.keys) {
    site.party(party_of(key.header()));
  }
  follow(call, probes_decided, run_input);
}

void Invocation::perform(const Exchange& exchange, Caller& caller) {
  if (!call.command.uses_routes) {
    run_steps(exchange.steps, site, {}, caller);
    return;
  }
  const std::chrono::seconds patience(call.options.integer(timeout_option.name, 1, 86'400)
                                          .value_or(routes::usual_patience.count()));
  if (!router_) {
    router_ = std::make_unique<routes::Router>(site.party(party_of(call.key().header())));
  }
  router_->run(exchange, caller, patience);
}

void Invocation::run_over_routes(const Exchange& exchange) {
  held_results_.clear();
  try {
    perform(exchange, *this);
  } catch (const Error& error) {
    if (tokens_ && error.failure() == Failure::system) {
      tokens_->leave();
    }
    throw;
  }
  for (const std::any& result : held_results_) {
    report(*this, result);
  }
}

void Invocation::for_each_sample(std::span<const Step> steps,
                                 const std::function<void(const Mailbox&)>& run) {
  const Argument* samples = nullptr;
  bool has_samples = false;
  for (const Step& step : steps) {
    for (const ArgumentType& wanted : step.arguments) {
      const std::type_index type = wanted.type;
      const Argument& argument = argument_of(arguments_, type);
      has_samples = has_samples || argument.reads_inputs;
      if (argument.for_each) {
        samples = &argument;
      } else if (!values_.contains(type)) {
        values_[type] = argument.make(*this);
      }
    }
  }
  const Mailbox messages = read_messages(steps.front(), has_samples);
  try {
    if (samples == nullptr) {
      run(messages);
      return;
    }
    samples->for_each(*this, [&](Argument::Value sample) {
      values_[samples->type] = std::move(sample);
      run(messages);
    });
  } catch (const Error& error) {
    // If failures bring on a lockout, the verdicts before it are still printed.
    if (probes_decided > 0 && error.failure() == Failure::refused) {
      call.commit_output();
    }
    throw;
  }
}

void Invocation::take_result(const std::any& result) {
  if (call.command.uses_routes) {
    // The router may run an exchange again, and only the last try counts.
    std::erase_if(held_results_,
                  [&](const std::any& held) { return held.type() == result.type(); });
    held_results_.push_back(result);
  } else {
    report(*this, result);
  }
}

void Invocation::write(const Envelope& message) {
  message.write(call.output());
  has_written_ = true;
}

void Invocation::deliver() {
  if (has_written_) {
    call.commit_output();
    if (call.command.makes == "key-update") {
      call.console.note(
          "re-keyed; now give this step's output to every party that holds a key, and back up "
          "again: earlier backups are now useless");
    }
  }
}

}  // namespace fetool
