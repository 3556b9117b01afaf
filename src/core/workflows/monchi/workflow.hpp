#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::monchi {

Workflow workflow();

void bench(const Options& options, Bench& bench);

}  // namespace fetool::monchi
