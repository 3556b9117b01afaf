#include "core/schemes/ckks/context.hpp"

#include <cmath>

#include "core/math/ring/primes.hpp"
#include "core/math/ring/standard_table.hpp"

namespace fetool::ckks {
namespace {

constexpr std::size_t largest_listed_degree = 32768;
// With fewer special primes than this share of the chain, keys grow too large to be of use.
constexpr std::size_t most_digits = 4;

std::vector<std::uint32_t> primes_below(unsigned bits, std::size_t count, std::size_t degree) {
  const auto step = static_cast<std::uint32_t>(2 * degree);
  std::vector<std::uint32_t> primes;
  for (std::uint32_t candidate = (1U << bits) + 1 - step; primes.size() < count;
       candidate -= step) {
    if (ring::is_prime(candidate)) {
      primes.push_back(candidate);
    }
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

Parameters make_parameters(std::size_t degree, std::size_t chain_primes,
                           std::size_t special_primes) {
  return {degree, primes_below(level_bits, chain_primes, degree),
          primes_below(kernels::most_prime_bits, special_primes, degree)};
}

std::optional<Parameters> secure_parameters(std::size_t chain_primes) {
  for (std::size_t degree = 4096; degree <= largest_listed_degree; degree *= 2) {
    // The fewest digits that fit, since they make the smallest keys.
    for (std::size_t digits = 3; digits <= most_digits; ++digits) {
      const std::size_t special = divide_up(chain_primes, digits);
      const std::size_t bits = chain_primes * level_bits + special * kernels::most_prime_bits;
      if (ring::standard_security_bits(degree, static_cast<double>(bits)) > 0) {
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
  double scale = parameters_.chain[0];
  for (std::size_t i = 1; i < limbs; ++i) {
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
