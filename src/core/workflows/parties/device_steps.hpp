#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool {

// Adds `device add`, `list` and `revoke` for each of the workflow's roles, and for everyone.
void add_device_steps(Workflow& workflow);

}  // namespace fetool
