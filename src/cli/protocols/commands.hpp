#pragma once

#include "cli/protocols/invocation.hpp"

namespace fetool {

// Completes a workflow that has only its setup and its benchmark. Its commands follow from the
// protocol's exchanges: one for each step of each party, and one for each exchange as a whole.
// `arguments` supplies those of the steps' arguments that common_arguments() does not.
Workflow with_protocol(Workflow workflow, const Protocol& protocol, ArgumentList arguments);

}  // namespace fetool
