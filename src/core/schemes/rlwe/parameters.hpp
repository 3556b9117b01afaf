#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/math/ring/security.hpp"

// Inner-product encryption from ring LWE: the selectively secure scheme of Bermudo Mera, Karmakar,
// Marc and Soleimanian (2022), as Adhikary and Karmakar state it. README.md has the departures.
namespace fetool::rlwe {

constexpr double least_security_bits = 128;
// log2 of the chance that one honest result is refused. A batch of 4,096 stays below 2^-128.
constexpr int failure_bits = -140;
constexpr int least_spare_bits = 8;
constexpr std::int64_t most_length = 1 << 20;

// Vectors of `length` integers, with |x_i| <= bound_x and |y_i| <= bound_y.
struct Task {
  std::size_t length = 0;
  std::int64_t bound_x = 0;
  std::int64_t bound_y = 0;
};

struct Parameters : Task {
  std::size_t degree = 0;
  std::vector<std::uint32_t> primes;
  double sigma1 = 0;  // Of s_i and e_i, in the keys.
  double sigma2 = 0;  // Of r and f_0, which hide a batch.
  double sigma3 = 0;  // Of f_i, the noise on each entry.

  // K: there is a residue for every signed inner product.
  std::uint64_t plaintext_modulus() const { return 2 * length * bound_x * bound_y + 1; }
};

// The widths by the paper's rule, the modulus from the noise, and the least secure degree. A task
// that is too large for this scheme is bad input.
Parameters derive_parameters(const Task& task);

// Bad input, with the reason, unless decryption is right and the widths follow the rule on which
// the proof rests. The hardness of the ring is a separate question.
void check_parameters(const Parameters& parameters);

// For the base width of 1 that the proof reduces to, not the far wider noise in use.
ring::CoreSvp estimate_security(const Parameters& parameters);

// How far, in units of the result, an honest decryption may lie from a whole number.
double error_bound(const Parameters& parameters);
// The room between honest noise and a wrong result, by which decryption tells damage from noise.
double spare_bits(const Parameters& parameters);

}  // namespace fetool::rlwe
