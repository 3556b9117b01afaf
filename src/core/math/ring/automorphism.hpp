#pragma once

#include "core/math/ring/prime_ring.hpp"

namespace fetool::ring {

// The map f(X) -> f(X^power), for an odd power. On evaluations it is one public permutation,
// the same for every prime.
class Automorphism {
 public:
  Automorphism(std::size_t degree, std::size_t power);

  // For any number of whole limbs. `out` may not be the input.
  void apply(Residues out, ConstResidues evaluations) const;

 private:
  Buffer<std::uint32_t> sources_;
};

// `index` with its low log2(size) bits in reverse order, for each index below `size`.
Buffer<std::uint32_t> bit_reversal(std::size_t size);

}  // namespace fetool::ring
