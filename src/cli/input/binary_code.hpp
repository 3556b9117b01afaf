#pragma once

#include <optional>
#include <span>

#include "core/base/memory.hpp"

namespace fetool::input {

// A user's binary code, with each bit as +1 or -1. It has a value for each bit, all 0 or 1 or all
// -1 or 1; or one for each eight bits, from -128 to 255, high bit first as numpy's packbits has it.
// Without `bits`, values that could be bits are. Anything else is bad input that names no place.
SecretBuffer<double> unpack_code(std::span<const double> values, std::optional<std::size_t> bits);

}  // namespace fetool::input
