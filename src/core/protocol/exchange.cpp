#include "core/protocol/exchange.hpp"

#include <algorithm>

#include "core/protocol/logging.hpp"
#include "core/protocol/results.hpp"
#include "core/protocol/site.hpp"

namespace fetool {
namespace {

// One party's run of one step.
struct Turn {
  const Step* step;
  Party* party;
  std::vector<std::pair<std::string, std::string>> senders;  // By the name of each message.

  Outcome run(const Mailbox& mailbox, Caller& caller) {
    const std::span<const Envelope> messages = mailbox.of_kind(step->takes);
    for (const Envelope& message : messages) {
      senders.emplace_back(message.name(), message.sender());
    }
    return step->run(*party, messages, caller);
  }

  void note_if_refusal(const Error& error, Caller& caller) const {
    // Other bad input is the operator's own, such as a file of templates.
    const bool is_from_outside =
        !party->site().together() && (step->takes != nullptr || step->name == "challenge");
    if (error.failure() != Failure::refused &&
        (error.failure() != Failure::bad_input || !is_from_outside)) {
      return;
    }
    std::string sender = senders.empty() ? "" : senders.front().second;
    for (const auto& [name, its_sender] : senders) {
      if (std::string_view(error.what()).starts_with(name + ": ")) {
        sender = its_sender;
      }
    }
    caller.note_refusal(*party, sender, error);
  }
};

}  // namespace

void Caller::note_refusal(Party& party, const std::string& sender, const Error& error) {
  log_refusal(party, sender, error);
}

bool Exchange::may_start(std::string_view role) const {
  return std::ranges::count(starters, role) > 0;
}

bool Exchange::decides() const {
  return std::ranges::count(steps, std::type_index(typeid(Verdicts)), &Step::result) > 0;
}

void Mailbox::post(Envelope message) {
  messages_[std::string(message.kind())].push_back(std::move(message));
}

std::span<const Envelope> Mailbox::of_kind(const MessageKind* kind) const {
  const auto found = kind == nullptr ? messages_.end() : messages_.find(kind->name);
  return found == messages_.end() ? std::span<const Envelope>() : found->second;
}

void run_steps(std::span<const Step> steps, Site& site, Mailbox mailbox, Caller& caller) {
  // All are opened first, so that no prompt waits, and no folder is missed, with a lock held.
  std::vector<Turn> turns;
  for (const Step& step : steps) {
    for (const std::string_view role : step.roles) {
      if (step.is_in(site.setup()) && (site.has(role) || (site.together() && step.needs_party))) {
        turns.push_back({&step, &site.party(role)});
      }
    }
  }

  const Turn* under_way = nullptr;
  try {
    Site::Run run(site);
    {
      Mailbox messages = std::move(mailbox);  // Their lazy parts must not outlive the run's locks.
      for (Turn& turn : turns) {
        under_way = &turn;
        const Outcome outcome = turn.run(messages, caller);
        if (outcome.message && turn.step == &steps.back()) {
          caller.write(outcome.message);
        } else if (outcome.message) {
          messages.post(outcome.message);
        } else if (outcome.result.has_value() &&
                   (&turn == &turns.back() || (&turn + 1)->step != turn.step)) {
          caller.take_result(outcome.result);
        }
      }
    }
    run.made();
    under_way = nullptr;
    caller.deliver();
    for (const std::any& report : run.delivered()) {
      caller.take_result(report);
    }
  } catch (const Error& error) {
    // By now the run has let go of its locks, and undone what it must.
    if (under_way != nullptr) {
      under_way->note_if_refusal(error, caller);
    }
    throw;
  }
}

}  // namespace fetool
