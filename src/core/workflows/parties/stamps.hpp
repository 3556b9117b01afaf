#pragma once

#include "core/store/freshness.hpp"
#include "core/workflows/parties/party.hpp"

// How the messages of a 1:N search carry a store::Stamp. It is their last chunk, because making the
// rest can take any time.
namespace fetool {

constexpr OptionSpec lifetime_option{"message-seconds", "N",
                                     "how long a probe or its answer is good for (default: 600)"};
constexpr OptionSpec probe_option{"probe", "FILE",
                                  "the probe that the answer must be for (default: the newest)"};
constexpr std::int64_t default_lifetime = 600;
constexpr std::int64_t most_lifetime = 31'536'000;

// By the option, or else the setup's parameters, or else the default.
std::chrono::seconds lifetime_of(const Call& call);

void write_stamp(ChunkWriter& out, const store::Stamp& stamp);
store::Stamp stamp_of(const Message& message);

// A gate's probe gets a new stamp, which becomes the gate's newest.
void stamp_probe(ChunkWriter& out, Party& gate);

// What else a probe costs the server. Each runs in the transaction that takes or returns the probe.
struct ProbeCost {
  std::function<void()> spend = [] {};
  std::function<void()> refund = [] {};
};

// The server uses a probe up, and then calls `answer` with its stamp. If that fails, the probe is
// good again, so `answer` must let nothing out before it returns.
void answer_probe(Party& server, const Message& probe, std::chrono::seconds lifetime,
                  const ProbeCost& cost, const std::function<void(const store::Stamp&)>& answer);

// The answer that a decider will accept.
struct Awaited {
  std::chrono::seconds lifetime;
  std::optional<store::Tag> probe;  // If there is none, only the gate's newest probe will do.
};
Awaited awaited_by(const Call& call);

// The party that decides uses up the answer in `file`, which the server has signed for `gate`.
void take_answer(Party& decider, const std::string& gate, const store::Stamp& stamp,
                 const Awaited& awaited, const std::string& file);

}  // namespace fetool
