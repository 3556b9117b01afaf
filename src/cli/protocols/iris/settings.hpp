#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocols/iris/settings.hpp"

// From the options of `setup iris` to its parameters, and what those come to.
namespace fetool::iris {

const OptionSpecs& setup_options();
Json choose_params(const Options& options);
Description describe(const Setup& setup);
void bench(std::string_view name, const Options& options, Bench& bench);

}  // namespace fetool::iris
