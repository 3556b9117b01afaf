#pragma once

#include <string>

#include "core/base/error.hpp"

namespace fetool::cli {

// What the user might do about an error; empty if nothing is known.
std::string hint_for(const Error& error);

}  // namespace fetool::cli
