#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::grote {

Workflow workflow();

}  // namespace fetool::grote
