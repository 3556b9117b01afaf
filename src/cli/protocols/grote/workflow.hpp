#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::grote {

// The commands of `grote`, with its setup and its benchmark.
Workflow workflow();
void bench(const Options& options, Bench& bench);

}  // namespace fetool::grote
