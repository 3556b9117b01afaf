#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool {

// Adds `device add`, `list` and `revoke` for each of the workflow's roles, and for everyone.
void add_device_commands(Workflow& workflow);

}  // namespace fetool
