#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::shade {

Workflow workflow();

}  // namespace fetool::shade
