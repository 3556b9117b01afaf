#include "core/math/ring/security.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fetool::ring {
namespace {

// The formula for the root Hermite factor does not hold below this.
constexpr std::size_t least_block = 50;

bool primal_attack_succeeds(double block, double n, double modulus_bits, double sigma) {
  using std::numbers::e;
  using std::numbers::pi;
  const double log_delta =
      (std::log2(pi * block) / block + std::log2(block / (2 * pi * e))) / (2 * (block - 1));
  // The attacker takes as many samples as suit it best.
  const double dimension = std::max(std::sqrt((n + 1) * modulus_bits / log_delta), n + 2);
  const double log_projection =
      (2 * block - dimension - 1) * log_delta + modulus_bits * (dimension - n - 1) / dimension;
  return std::log2(sigma * std::sqrt(block)) <= log_projection;
}

}  // namespace

CoreSvp estimate_core_svp(std::size_t degree, double modulus_bits, double sigma) {
  if (primal_attack_succeeds(least_block, static_cast<double>(degree), modulus_bits, sigma)) {
    return {0, 0};
  }
  std::size_t fails = least_block;
  std::size_t succeeds = 2 * degree;
  while (fails + 1 < succeeds) {
    const std::size_t block = (fails + succeeds) / 2;
    const bool found = primal_attack_succeeds(static_cast<double>(block),
                                              static_cast<double>(degree), modulus_bits, sigma);
    (found ? succeeds : fails) = block;
  }
  return {0.292 * static_cast<double>(succeeds), 0.265 * static_cast<double>(succeeds)};
}

}  // namespace fetool::ring
