#pragma once

#include <span>

#include "core/base/memory.hpp"

namespace fetool::ckks {

// A complex number in fixed point. Only a WideEncoder gives it a meaning.
struct WideSlot {
  Int128 real;
  Int128 imaginary;
};

using WideSlots = SecretBuffer<WideSlot>;
using WideCoefficients = SecretBuffer<Int128>;

// The Encoder's embedding, for a plaintext x that hides under a far larger pad p. Let L decode,
// move or zero some slots, and encode. Then L(x + p) - L(p) is L(x) to within 1.1 in every
// coefficient, however large p is. Floating point would lose x in the rounding of p.
//
// The roots of unity have only 62 bits, so L(p) is far from the true embedding's. That does no
// harm: with the roots fixed, L is a linear map but for roundings whose size does not depend on the
// values. It does need the same roots both times, so they are made with integers alone.
//
// Both directions are constant time.
class WideEncoder {
 public:
  static constexpr unsigned coefficient_bits = 88;

  // For a degree up to 2^15.
  explicit WideEncoder(std::size_t degree);

  // Coefficients are below 2^coefficient_bits in size.
  WideSlots decode(std::span<const Int128> coefficients) const;
  // Each slot is zero, or comes from decode. The coefficients are below 2^103 in size.
  WideCoefficients encode(std::span<const WideSlot> slots) const;

 private:
  struct Root {
    std::int64_t cosine;
    std::int64_t sine;
  };

  static std::vector<Root> half_circle(std::size_t degree);
  static WideSlot turn(const WideSlot& value, Root root);

  std::vector<Root> roots_;            // For each node of the transform's tree, from 1.
  std::vector<std::uint32_t> places_;  // The leaf that holds each slot.
};

}  // namespace fetool::ckks
