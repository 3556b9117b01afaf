#pragma once

#include <string_view>

#include "cli/input/options.hpp"

namespace fetool::fuzz {

// Text is read through a window of 64 KiB, whose edge no short input would reach. This reads the
// file as records and as JSON through a window of a few bytes, which must change nothing.
void require_same_through_a_small_window(std::string_view file, const Options& options);

}  // namespace fetool::fuzz
