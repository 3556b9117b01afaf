#pragma once

#include "core/protocol/logging.hpp"
#include "core/protocol/party.hpp"
#include "core/protocol/permissions.hpp"
#include "core/protocol/wire.hpp"
#include "core/store/freshness.hpp"

// How steps apply store::Freshness, the one rule against replay and delay. Parties that are
// together skip it, since their messages never leave the process.
namespace fetool {

// How long a probe or its answer is good for.
struct Lifetime {
  static constexpr std::int64_t usual_seconds = 600;
  static constexpr std::int64_t most_seconds = 31'536'000;

  // The setup's own, if it names one, and otherwise the usual.
  static Lifetime of(const Json& params);

  std::chrono::seconds seconds;
};

// The probe that an answer must be for. If there is none, only the device's newest will do.
struct Awaited {
  std::optional<store::Tag> probe;
};

// A stamp is a message's last chunk, because making the rest can take any time.
void stamp_field(Wire& wire, Later<store::Stamp>& stamp);
// The tag of a probe's file, on the caller's own word: its signature is not checked.
store::Tag tag_of_probe(FileReader& probe);

// For a device's probe. It becomes the device's newest when it is written.
Later<store::Stamp> new_stamp(Party& device);
// For the answer to a probe.
Later<store::Stamp> answer_stamp(const store::Stamp& probe);

// What else a probe costs the server. Each runs in the transaction that takes or returns the probe.
struct ProbeCost {
  std::function<void()> spend = [] {};
  std::function<void()> refund = [] {};
};

// The server uses up the message `name`, and counts and logs its probes. If the run then fails with
// nothing let out, all that is undone, and the message is good again.
void take_probe(Party& server, const ProbeCount& count, const store::Stamp& stamp,
                const std::string& name, Lifetime lifetime, const ProbeCost& cost = {});

// What an answer has come to.
struct Decided {
  std::span<const Verdict> verdicts;
  std::string claimed_id;
  std::vector<std::string> departed;
};

// The party that decides uses up the answer `name`, which the server has signed for `device`, and
// logs its decisions.
void take_answer(Party& decider, const std::string& device, const store::Stamp& stamp,
                 const std::string& name, Lifetime lifetime, const Awaited& awaited,
                 const Decided& decided);

}  // namespace fetool
