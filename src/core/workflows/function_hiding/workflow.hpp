#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::function_hiding {

Workflow workflow();

}  // namespace fetool::function_hiding
