#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::rlwe {

Workflow workflow();

}  // namespace fetool::rlwe
