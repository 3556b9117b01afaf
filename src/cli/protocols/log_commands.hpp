#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool {

// `log` and `policy`.
void add_log_commands(Workflow& workflow);

}  // namespace fetool
