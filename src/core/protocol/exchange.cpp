#include "core/protocol/exchange.hpp"

#include "core/protocol/site.hpp"

namespace fetool {

void Mailbox::post(Envelope message) {
  messages_[std::string(message.kind())].push_back(std::move(message));
}

std::span<const Envelope> Mailbox::of_kind(const MessageKind* kind) const {
  const auto found = kind == nullptr ? messages_.end() : messages_.find(kind->name);
  return found == messages_.end() ? std::span<const Envelope>() : found->second;
}

void run_steps(std::span<const Step> steps, Site& site, Mailbox mailbox, Caller& caller) {
  // All are opened first, so that no prompt waits, and no folder is missed, with a lock held.
  std::vector<std::pair<const Step*, Party*>> turns;
  for (const Step& step : steps) {
    for (const std::string_view role : step.roles) {
      if (site.has(role) || (site.together() && step.needs_party)) {
        turns.emplace_back(&step, &site.party(role));
      }
    }
  }

  Site::Run run(site);
  {
    Mailbox messages = std::move(mailbox);  // Their lazy parts must not outlive the run's locks.
    for (const auto& [step, party] : turns) {
      const Outcome outcome = step->run(*party, messages.of_kind(step->takes), caller);
      if (outcome.message && step == &steps.back()) {
        caller.write(outcome.message);
      } else if (outcome.message) {
        messages.post(outcome.message);
      } else if (outcome.result.has_value()) {
        caller.take_result(outcome.result);
      }
    }
  }
  run.made();
  caller.deliver();
  for (const std::any& report : run.delivered()) {
    caller.take_result(report);
  }
}

}  // namespace fetool
