#pragma once

#include "core/schemes/grote/plan.hpp"
#include "core/workflows/common/workflow.hpp"

namespace fetool::grote {

OptionSpecs setup_options();

std::string_view name_of(Pooling pooling);
// A task that cannot be resolved is a usage error.
Plan chosen_plan(const Options& options);

Json chosen_params(const Options& options);
Plan plan_from_json(const Json& params);

// In bytes, for a gallery of the plan's capacity.
Json sizes_of(const Plan& plan);
Description describe(const Setup& setup);

}  // namespace fetool::grote
