#pragma once

#include <span>

#include "core/math/pairing/limbs.hpp"
#include "core/random/stream.hpp"

namespace fetool::pairing {

// A residue modulo r, the order of a curve's groups. All arithmetic takes constant time. Keep
// secret ones in a Scalars, which is wiped.
class Scalar {
 public:
  Scalar() = default;  // Fit only to be assigned to.
  Scalar(const Modulus<4>& order, std::int64_t value);
  // The next 64 bytes of the stream as a big-endian number, reduced.
  Scalar(const Modulus<4>& order, random::Stream& stream);

  Scalar operator+(const Scalar& other) const;
  Scalar operator-(const Scalar& other) const;
  Scalar operator*(const Scalar& other) const;
  Scalar inverse() const;  // Zero gives zero.

  // In [0, r).
  Limbs<4> number() const;

 private:
  Scalar(const Modulus<4>* order, const Limbs<4>& limbs) : limbs_(limbs), order_(order) {}

  Limbs<4> limbs_;
  const Modulus<4>* order_;
};

using Scalars = SecretBuffer<Scalar>;

}  // namespace fetool::pairing
