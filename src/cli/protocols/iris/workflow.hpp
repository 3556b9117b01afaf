#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::iris {

// One master key for each enrolment, kept as a seed in the user's token.
Workflow workflow();
// The paper's three parties: a key server makes fresh master keys for every attempt.
Workflow keyserver_workflow();

}  // namespace fetool::iris
