#include "core/schemes/ckks/context.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/ring/primes.hpp"
#include "core/math/ring/security.hpp"

namespace fetool::ckks {
namespace {

constexpr std::size_t largest_degree = 32768;

// For each width in turn, the largest prime of that many bits that is 1 modulo 2n and not yet
// taken.
std::vector<std::uint32_t> primes_of_widths(std::size_t degree,
                                            const std::vector<unsigned>& widths) {
  const auto step = static_cast<std::uint32_t>(2 * degree);
  std::vector<std::uint32_t> primes;
  for (const unsigned bits : widths) {
    std::uint32_t candidate = (1U << bits) + 1 - step;
    while (std::ranges::count(primes, candidate) > 0 || !ring::is_prime(candidate)) {
      candidate -= step;
    }
    primes.push_back(candidate);
  }
  return primes;
}

std::vector<std::uint32_t> all_primes(const Parameters& parameters) {
  std::vector<std::uint32_t> primes = parameters.chain;
  primes.insert(primes.end(), parameters.special.begin(), parameters.special.end());
  return primes;
}

}  // namespace

double Parameters::modulus_bits() const {
  return ring::modulus_bits(all_primes(*this));
}

Parameters parameters_of_widths(std::size_t degree, std::vector<unsigned> chain_bits,
                                const std::vector<unsigned>& special_bits) {
  const auto chain_primes = std::ssize(chain_bits);
  chain_bits.insert(chain_bits.end(), special_bits.begin(), special_bits.end());
  const std::vector<std::uint32_t> primes = primes_of_widths(degree, chain_bits);
  const auto middle = primes.begin() + chain_primes;
  return {degree, {primes.begin(), middle}, {middle, primes.end()}};
}

Parameters make_parameters(std::size_t degree, std::size_t chain_primes,
                           std::size_t special_primes) {
  return parameters_of_widths(degree, std::vector(chain_primes, level_bits),
                              std::vector<unsigned>(special_primes, kernels::most_prime_bits));
}

std::optional<Parameters> secure_parameters(std::size_t chain_primes) {
  for (std::size_t degree = 4096; degree <= largest_degree; degree *= 2) {
    // The most special primes that fit, since the fewest digits make the smallest keys.
    for (std::size_t special = divide_up(chain_primes, least_digits);
         special >= divide_up(chain_primes, most_digits); --special) {
      const std::size_t bits = chain_primes * level_bits + special * kernels::most_prime_bits;
      if (ring::estimate_gate_bits(degree, static_cast<double>(bits)) >= ring::least_gate_bits) {
        return make_parameters(degree, chain_primes, special);
      }
    }
  }
  return std::nullopt;
}

Context::Context(Parameters parameters)
    : parameters_(std::move(parameters)),
      ring_(parameters_.degree, all_primes(parameters_)),
      encoder_(parameters_.degree) {
  keep_freed_memory();
}

double Context::divisor(std::size_t from, std::size_t to) const {
  double product = 1;
  for (std::size_t i = to; i < from; ++i) {
    product *= parameters_.chain.at(i);
  }
  return product;
}

double Context::steady_scale(std::size_t limbs) const {
  // No square is rescaled by the second prime in a chain that has a narrow one there.
  double scale = parameters_.chain[0];
  for (std::size_t i = 2; i < limbs; ++i) {
    scale = std::sqrt(scale * parameters_.chain.at(i));
  }
  return scale;
}

Polynomial Context::encode(std::span<const Slot> slots, double scale, std::size_t limbs) const {
  const Coefficients coefficients = encoder_.encode(slots, scale);
  Polynomial plain(limbs * degree());
  for (std::size_t i = 0; i < limbs; ++i) {
    ring_[i].reduce(ring_.limb(plain, i), coefficients);
    ring_[i].forward(ring_.limb(plain, i));
  }
  return plain;
}

}  // namespace fetool::ckks
