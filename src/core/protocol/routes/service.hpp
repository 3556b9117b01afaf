#pragma once

#include "core/protocol/routes/router.hpp"

namespace fetool::routes {

// The answering end of a route. It runs a step only within an exchange that the caller may begin,
// so it never runs an operator's command. Until a listed party has signed an order for this very
// connection, it reads a few kilobytes at most, and waits seconds at most.
//
// Returns when the caller hangs up or has long been silent, or between two orders once the
// descriptor `stop` is readable. The result is the refusal of a caller that was turned away, and
// has been told so. A caller that breaks the rules of the route itself is an Error.
std::optional<Error> serve(Party& own, Connection& connection, int stop);

}  // namespace fetool::routes
