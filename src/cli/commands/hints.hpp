#pragma once

#include <string>

#include "core/base/error.hpp"

namespace fetool {

// The cause, and what the user might do about it.
std::string explain(const Error& error);

}  // namespace fetool
