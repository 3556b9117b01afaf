#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::quadratic {

Workflow workflow();

}  // namespace fetool::quadratic
