#pragma once

#include "cli/commands/call.hpp"

namespace fetool {

// Adds `serve`, and `route add`, `list` and `remove`, for each role that has a use for them.
void add_route_commands(Workflow& workflow);

}  // namespace fetool
