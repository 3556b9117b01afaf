#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::quadratic {

// Quadratic forms of one encrypted vector.
Workflow workflow();

}  // namespace fetool::quadratic
