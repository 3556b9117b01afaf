#pragma once

#include "core/math/bigint/limbs.hpp"

namespace fetool::bigint {

// N = p q, where p = 2 p' + 1 and q = 2 q' + 1, and all four are prime.
struct SafeModulus {
  Limbs p;
  Limbs q;
  Limbs n;

  // p' q', the order of the squares modulo N; as wide as N.
  Limbs square_order() const;
};

// `bits` is a multiple of 128, and N has exactly that many. The result depends on the seed alone,
// not on threads or the instruction set. Candidates are independent, so the time that the search
// takes tells nothing about the primes that it keeps.
SafeModulus find_safe_modulus(std::size_t bits, const Seed& seed);

}  // namespace fetool::bigint
