#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::ltp {

Workflow workflow();

}  // namespace fetool::ltp
