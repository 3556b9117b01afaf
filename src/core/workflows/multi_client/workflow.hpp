#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::multi_client {

Workflow workflow();

}  // namespace fetool::multi_client
