#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::monchi {

Workflow workflow();

void bench(const Options& options, Bench& bench);

}  // namespace fetool::monchi
