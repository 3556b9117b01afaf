#include "core/math/ring/primes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::ring {
namespace {

constexpr std::size_t most_degree = 65536;
constexpr std::size_t most_primes = 64;
constexpr std::uint64_t prime_limit = std::uint64_t{1} << kernels::most_prime_bits;

// One round of Miller and Rabin's test.
bool is_probable_prime(std::uint32_t candidate, std::uint32_t base) {
  const int twos = std::countr_zero(candidate - 1);
  std::uint64_t power = power_mod(base, (candidate - 1) >> twos, candidate);
  bool passes = power == 1;
  for (int i = 0; i < twos && !passes; ++i) {
    passes = power == candidate - 1;
    power = power * power % candidate;
  }
  return passes;
}

}  // namespace

std::uint32_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint32_t modulus) {
  std::uint64_t power = 1;
  for (base %= modulus; exponent != 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) {
      power = power * base % modulus;
    }
  }
  return static_cast<std::uint32_t>(power);
}

std::uint32_t inverse_mod(std::uint64_t value, std::uint32_t prime) {
  return power_mod(value, prime - 2, prime);
}

bool is_prime(std::uint32_t candidate) {
  // These three bases decide every 32-bit number (Jaeschke, 1993).
  return candidate >= 2 && std::ranges::all_of(std::array{2U, 7U, 61U}, [&](std::uint32_t base) {
           return candidate == base || is_probable_prime(candidate, base);
         });
}

std::vector<std::uint32_t> primes_for_modulus(double bits, std::size_t degree) {
  const std::uint64_t step = 2 * degree;
  for (auto count = static_cast<std::size_t>(bits) / kernels::most_prime_bits + 1;; ++count) {
    std::vector<std::uint32_t> primes;
    std::uint64_t candidate = 0;
    while (primes.size() < count && candidate < prime_limit) {
      const double share =
          (bits - modulus_bits(primes)) / static_cast<double>(count - primes.size());
      candidate = (static_cast<std::uint64_t>(std::exp2(share)) / step + 1) * step + 1;
      while (candidate < prime_limit && (!is_prime(static_cast<std::uint32_t>(candidate)) ||
                                         std::ranges::count(primes, candidate) > 0)) {
        candidate += step;
      }
      primes.push_back(static_cast<std::uint32_t>(candidate));
    }
    if (candidate < prime_limit) {
      return primes;
    }
  }
}

double modulus_bits(const std::vector<std::uint32_t>& primes) {
  double bits = 0;
  for (const std::uint32_t prime : primes) {
    bits += std::log2(prime);
  }
  return bits;
}

void check_ring(std::size_t degree, const std::vector<std::uint32_t>& primes) {
  if (!std::has_single_bit(degree) || degree < kernels::ntt_block || degree > most_degree) {
    throw bad_input("the degree {} is not a power of two from {} to {}", degree, kernels::ntt_block,
                    most_degree);
  }
  if (primes.empty() || primes.size() > most_primes) {
    throw bad_input("the modulus takes 1 to {} primes, not {}", most_primes, primes.size());
  }
  for (const std::uint32_t prime : primes) {
    if (!is_prime(prime)) {
      throw bad_input("{} is not prime", prime);
    }
    if (prime >= prime_limit) {
      throw bad_input("the prime {} is not below 2^{}", prime, kernels::most_prime_bits)
          .with_hint("use smaller primes with the same product, or more of them");
    }
    if (prime % (2 * degree) != 1) {
      throw bad_input("the prime {} is not 1 modulo {}, twice the degree", prime, 2 * degree);
    }
    if (std::ranges::count(primes, prime) > 1) {
      throw bad_input("the prime {} is there twice", prime);
    }
  }
}

}  // namespace fetool::ring
