#pragma once

#include "cli/commands/workflow.hpp"

namespace fetool {

const std::vector<Workflow>& all_workflows();

// Null if there is none of that name.
const Workflow* find_workflow(std::string_view name);
// For a name that the user typed; a wrong one is a usage error, with a suggestion.
const Workflow& workflow_named(const std::string& name);
// For a file's header; a scheme or kind that this build lacks is bad input.
const Workflow& workflow_of(const Header& header, const std::string& file);

}  // namespace fetool
