#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::paillier {

Workflow workflow();

}  // namespace fetool::paillier
