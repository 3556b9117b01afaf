#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::quadratic {

Workflow workflow();

}  // namespace fetool::quadratic
