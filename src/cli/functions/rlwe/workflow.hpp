#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::rlwe {

// Inner products from ring LWE.
Workflow workflow();

}  // namespace fetool::rlwe
