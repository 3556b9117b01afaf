#pragma once

#include "cli/commands/workflow.hpp"

// From the options of `setup shade` to its parameters, and what those come to.
namespace fetool::shade {

OptionSpecs setup_options();
Json choose_params(const Options& options);
Description describe(const Setup& setup);
void bench(const Options& options, Bench& bench);

}  // namespace fetool::shade
