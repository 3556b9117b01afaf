#pragma once

#include "core/store/requests.hpp"
#include "core/workflows/parties/party.hpp"

// A probe is good once, and so is its answer, and neither for long. Each ends in a stamp, which is
// written last because making the rest can take any time. Every refusal here is by policy.
namespace fetool::grote {

constexpr OptionSpec lifetime_option{"message-seconds", "N",
                                     "how long a probe or its answer is good for (default: 600)"};
constexpr std::int64_t default_lifetime = 600;

// Refuses a message whose stamp is too far from this machine's clock.
void require_recent(const Message& message);

// For a probe, or a shard's answer, whose number is in its plan.
void stamp_time(ChunkWriter& out);
// The server uses the probe up, and gives its answer, or its plan, the next number.
void stamp_answer(ChunkWriter& out, Party& server, const Message& probe);
// The provider takes a gate's answers only in rising order.
void use_up_answer(Party& provider, const Message& answer, const std::string& gate);

}  // namespace fetool::grote
