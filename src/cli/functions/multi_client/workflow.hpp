#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::multi_client {

Workflow workflow();

}  // namespace fetool::multi_client
