#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool::trio {

Workflow workflow();

// In settings.cpp and bench.cpp.
Json choose_params(const Options& options);
Description describe(const Setup& setup);
void bench(const Options& options, Bench& bench);

}  // namespace fetool::trio
