#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::rlwe {

Workflow workflow();

}  // namespace fetool::rlwe
