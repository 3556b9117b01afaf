#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::function_hiding {

Workflow workflow();

}  // namespace fetool::function_hiding
