#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::monchi {

// The commands of `monchi`, with its setup and its benchmark.
Workflow workflow();

void bench(const Options& options, Bench& bench);

}  // namespace fetool::monchi
