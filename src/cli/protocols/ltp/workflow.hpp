#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::ltp {

Workflow workflow();

}  // namespace fetool::ltp
