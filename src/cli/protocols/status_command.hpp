#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool {

// `status`.
void add_status_command(Workflow& workflow);

}  // namespace fetool
