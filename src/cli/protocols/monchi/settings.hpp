#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocols/monchi/settings.hpp"

namespace fetool::monchi {

OptionSpecs setup_options();
Json plan(const Options& options);
Description describe(const Setup& setup);

}  // namespace fetool::monchi
