#include "cli/protocols/invocation.hpp"

#include <algorithm>

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/reports.hpp"
#include "cli/protocols/tokens.hpp"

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
  const Argument* samples = nullptr;
  bool has_samples = false;
  for (const Step& step : steps) {
    for (const std::type_index type : step.arguments) {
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
  const auto run_once = [&] { run_steps(steps, site, messages, *this); };
  try {
    if (samples == nullptr) {
      run_once();
      return;
    }
    samples->for_each(*this, [&](Argument::Value sample) {
      values_[samples->type] = std::move(sample);
      run_once();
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
  report(*this, result);
}

void Invocation::write(const Envelope& message) {
  message.write(call.output());
  has_written_ = true;
}

void Invocation::deliver() {
  if (has_written_) {
    call.commit_output();
    if (call.command.makes == "key-update") {
      call.console.note("re-keyed; now give this step's output to every party that holds a key");
    }
  }
}

}  // namespace fetool
