#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::paillier {

Workflow workflow();

}  // namespace fetool::paillier
