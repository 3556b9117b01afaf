#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::sum {

// The entry-by-entry sum of many clients' vectors.
Workflow workflow();

}  // namespace fetool::sum
