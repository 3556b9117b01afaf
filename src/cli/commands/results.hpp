#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands/call.hpp"
#include "core/protocol/results.hpp"

// The text that scripts read, plain or as JSON. It appears when the call's output is committed.
namespace fetool {

void write_line(Call& call, const std::string& plain, const Json& json);

constexpr OptionSpec show_score_option{"show-score", "", "also print each probe's score"};

// A line of `match`. Anything but a match makes the command exit with status 1.
void write_verdict(Call& call, std::uint64_t probe, const Verdict& verdict);

}  // namespace fetool
