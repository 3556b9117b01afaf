#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::ltp {

// The commands of `ltp`, with its setup and its benchmark.
Workflow workflow();

}  // namespace fetool::ltp
