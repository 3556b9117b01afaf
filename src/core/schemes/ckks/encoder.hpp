#pragma once

#include <complex>
#include <span>

#include "core/base/memory.hpp"

namespace fetool::ckks {

using Slot = std::complex<double>;
using Slots = SecretBuffer<Slot>;
using Coefficients = SecretBuffer<std::int64_t>;

// Turns slots into a polynomial, and back.
// The canonical embedding: slot j is the polynomial's value at exp(i pi / n) to the power 5^j.
// So X -> X^5 moves every slot one place down, and X -> X^-1 conjugates them.
class Encoder {
 public:
  explicit Encoder(std::size_t degree);

  // The nearest integer polynomial with these slots times `scale`. A coefficient is a mean of
  // slots times roots of unity, so it is at most `scale` times the largest slot, which must be
  // below 2^62. Rounding is noise of deviation 1 / sqrt(12).
  Coefficients encode(std::span<const Slot> slots, double scale) const;
  // The inverse, in doubles, so to within about 2^-50 of the largest slot.
  Slots decode(std::span<const double> coefficients, double scale) const;

 private:
  std::vector<Slot> roots_;            // exp(i pi k / n), for k below n.
  std::vector<std::uint32_t> places_;  // Where the transform puts each slot.
};

}  // namespace fetool::ckks
