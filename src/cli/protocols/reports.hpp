#pragma once

#include "cli/protocols/invocation.hpp"

namespace fetool {

// Prints a step's result, or notes it.
void report(Invocation& running, const std::any& result);

// Whether results of this type go to the command's output.
bool is_printed(std::type_index result);

}  // namespace fetool
