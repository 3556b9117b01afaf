#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocols/monchi/settings.hpp"

// From the options of `setup monchi` to its parameters, and what those come to.
namespace fetool::monchi {

OptionSpecs setup_options();
Json choose_params(const Options& options);
Description describe(const Setup& setup);

}  // namespace fetool::monchi
