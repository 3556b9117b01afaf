#pragma once

#include <filesystem>

#include "core/base/descriptor.hpp"

namespace fetool {

// Takes from `draft` whatever access the file at `old`, which it is about to replace, does not
// give.
void restrict_like(const Descriptor& draft, const std::filesystem::path& old);

}  // namespace fetool
