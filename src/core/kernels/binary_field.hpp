#pragma once

#include <cstddef>
#include <cstdint>

// GF(2^64), as polynomials over GF(2) modulo x^64 + x^4 + x^3 + x + 1. Bit i is the term in x^i.
namespace fetool::kernels {

// out[i] = words[i] * factor, in constant time. `out` may be `words`.
using FieldScaler = void (*)(std::uint64_t* out, const std::uint64_t* words, std::size_t count,
                             std::uint64_t factor);

// With carry-less multiplication if the processor has it, and the instruction set in use is not the
// portable one.
FieldScaler field_scaler();

}  // namespace fetool::kernels
