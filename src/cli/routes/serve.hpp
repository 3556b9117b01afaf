#pragma once

#include "cli/commands/call.hpp"

namespace fetool {

// `fetool serve`: one connection on standard input and output, or any number at a socket.
void serve(Call& call);

}  // namespace fetool
