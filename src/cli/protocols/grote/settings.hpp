#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocols/grote/settings.hpp"
#include "core/schemes/grote/parameters.hpp"

namespace fetool::grote {

OptionSpecs setup_options();

std::string_view name_of(Pooling pooling);
// A task that cannot be resolved is a usage error.
Parameters chosen_parameters(const Options& options);

Json choose_params(const Options& options);

// In bytes, for a gallery at its capacity.
Json sizes_of(const Parameters& parameters);
Description describe(const Setup& setup);

}  // namespace fetool::grote
