#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::function_hiding {

// Inner products whose keys hide their weights.
Workflow workflow();

}  // namespace fetool::function_hiding
