#pragma once

#include <cstddef>

namespace fetool::ring {

// Bits of work to break ring LWE with secret and error of width `sigma`, by the primal attack in
// the core-SVP model (Alkim, Ducas, Poppelmann and Schwabe, 2016): one call to a sieve, at the
// least block size that finds the error.
struct CoreSvp {
  double classical;
  double quantum;
};

CoreSvp estimate_core_svp(std::size_t degree, double modulus_bits, double sigma);

// What estimate_gate_bits must give for the ring of a new setup.
constexpr int least_gate_bits = 128;

// log2 of the gates in the best known classical attack on a ternary secret with errors of width
// 3.2. math/ring/README.md compares both estimates with the public lattice estimator's.
double estimate_gate_bits(std::size_t degree, double modulus_bits);

}  // namespace fetool::ring
