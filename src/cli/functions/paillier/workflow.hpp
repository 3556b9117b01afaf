#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::paillier {

// Inner products of large integers, from one sender or from several clients.
Workflow workflow();

}  // namespace fetool::paillier
