#pragma once

#include <functional>

#include "cli/input/vector_reader.hpp"

namespace fetool::input {

using TakePiece = std::function<void(std::span<const std::int64_t>)>;

// Reads a file that is one vector too long to hold, and gives it to `take` in units, `piece` values
// at a time but for the last. The file is a binary array, or plain numbers that stand all on one
// line or each on its own. Any other length is bad input, which may show only at the end.
void read_long_vector(Source& source, const Options& options, std::size_t length,
                      const IntegerRange& range, std::size_t piece, const TakePiece& take);

}  // namespace fetool::input
