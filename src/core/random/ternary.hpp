#pragma once

#include <span>

#include "core/random/stream.hpp"

namespace fetool::random {

// Uniform in {-1, 0, 1}, in constant time. Each sample is floor(3w / 2^64) - 1 for the next
// little-endian 64-bit word w of the stream, so each probability is within 2^-64 of a third.
void sample_ternary(Stream& stream, std::span<std::int64_t> out);

}  // namespace fetool::random
