#pragma once

#include <functional>

#include "cli/commands/call.hpp"

namespace fetool {

constexpr OptionSpec follow_option{
    "follow", "", "stay up, and answer each line or binary PGM image of the input as it comes"};

// Runs `decide` with each probe of the input in turn as the call's only input, and lets its line
// out at once. A probe that fails gets a line too, numbered by `decided`, and the next one goes on.
void follow(Call& call, std::uint64_t& decided, const std::function<void()>& decide);

}  // namespace fetool
