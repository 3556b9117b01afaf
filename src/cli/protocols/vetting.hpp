#pragma once

#include "cli/protocols/invocation.hpp"

// What an enroller asks of the gallery before it enrols.
namespace fetool {

constexpr OptionSpec unique_option{"unique", "",
                                   "search first, and refuse a sample that matches someone else"};

// The setup's parameters with the operator's changes, where the server is at hand or has a route.
Json params_in_force(Invocation& running);

// Searches for the command's Newcomers, and calls `enrol` if none matches someone else, in the
// gallery or among themselves. If the gallery changes in between, it starts again.
void enrol_if_unique(Invocation& running, const std::function<void()>& enrol);

}  // namespace fetool
