#pragma once

#include "core/math/ring/ring.hpp"

namespace fetool::ring {

// Base conversion, after Halevi, Polyakov and Shoup (2019). A polynomial that is known modulo the
// product Q of a few primes is lifted to the integers in [-Q/2, Q/2], and can then be reduced
// modulo any other prime. A coefficient within Q/2^18 of either end may lift to just past the
// other.
class CentredLift {
 public:
  // `evaluations` holds whole limbs, for the ring's primes from `first` on.
  CentredLift(const Ring& ring, std::size_t first, ConstResidues evaluations);
  // Or for the primes at these places.
  CentredLift(const Ring& ring, const std::vector<std::size_t>& places, ConstResidues evaluations);

  void evaluate(Residues out, const PrimeRing& target) const;

  // Q modulo the target's prime.
  std::uint32_t modulus_in(const PrimeRing& target) const;

 private:
  std::vector<std::uint32_t> primes_;
  // A row x * (Q/q)^-1 mod q for each prime q, then the multiple of Q to take from their sum.
  SecretBuffer<std::uint32_t> rows_;
};

}  // namespace fetool::ring
