#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::multi_client {

// Inner products over several clients, with no authority.
Workflow workflow();

}  // namespace fetool::multi_client
