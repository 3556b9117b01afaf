#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::grote {

Workflow workflow();
void bench(const Options& options, Bench& bench);

}  // namespace fetool::grote
