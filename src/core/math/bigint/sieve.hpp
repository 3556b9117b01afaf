#pragma once

#include <vector>

#include "core/math/bigint/limbs.hpp"

namespace fetool::bigint {

// Sifts candidates for a safe prime by the odd primes below 2^16. Crossing multiples out of an
// interval would be quicker, but its addresses give away the residues of the prime that is found.
// Here every candidate that passes takes the same path.
class SafePrimeSieve {
 public:
  // For candidates of `width` limbs, at most 63.
  explicit SafePrimeSieve(std::size_t width);

  // Whether no small prime divides the odd number p, or (p - 1) / 2.
  bool passes(LimbView p) const;

 private:
  struct SmallPrime {
    Limb value;
    Limb inverse;        // Modulo 2^64.
    Limb most_quotient;  // x is a multiple just when x * inverse is at most this.
  };
  // Primes whose product is small enough to take one remainder for them all.
  struct Group {
    Limb product = 1;
    Limb negated_inverse = 0;
    std::vector<SmallPrime> primes;
  };

  std::vector<Group> groups_;
  Buffer<Limb> weights_;  // For each group and limb i, 2^(64 (i + 1)) modulo the product.
};

}  // namespace fetool::bigint
