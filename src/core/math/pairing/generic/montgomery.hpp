#pragma once

#include <atomic>

#include "core/math/pairing/generic/montgomery_portable.hpp"
#include "core/math/pairing/generic/montgomery_x86.hpp"

// Arithmetic modulo a prime p, in time that does not depend on the values. A residue x is held as
// xR mod p, in [0, p). Nothing here allocates, threads or draws randomness.
namespace fetool::pairing {

// Whether products use BMI2 and ADX. Both ways give the same bits.
inline std::atomic<bool> mulx_in_use = false;
// Whether batches of points go through lanes.hpp, with AVX-512 IFMA or else with AVX2.
inline std::atomic<bool> ifma_in_use = false;
inline std::atomic<bool> avx2_in_use = false;
// Sets these from kernels::active_isa() and the processor.
void follow_active_isa();

#ifdef __x86_64__
using x86::add_modulo;
using x86::subtract_modulo;
#else
using portable::add_modulo;
using portable::subtract_modulo;
#endif

// (a[0] b[0] + ... + a[K-1] b[K-1]) / R, with one reduction interleaved, after Longa, "Efficient
// algorithms for large prime characteristic fields and their application to bilinear pairings".
// Needs (K + 1) p < R and a[k] < p. With K = 1, b may be any number.
template <std::size_t N, std::size_t K>
[[gnu::always_inline]] inline Limbs<N> sum_of_products(const std::array<const Limbs<N>*, K>& a,
                                                       const std::array<const Limbs<N>*, K>& b,
                                                       const Modulus<N>& modulus) {
#ifdef __x86_64__
  if (mulx_in_use.load(std::memory_order_relaxed)) {
    return x86::sum_of_products(a, b, modulus);
  }
#endif
  return portable::sum_of_products<N>(a, b, modulus);
}

template <std::size_t N>
[[gnu::noinline]] Limbs<N> multiply_modulo(const Limbs<N>& a, const Limbs<N>& b,
                                           const Modulus<N>& modulus) {
  return sum_of_products<N, 1>({&a}, {&b}, modulus);
}

// The residue of a big-endian number of between 8N and 16N bytes.
template <std::size_t N>
Limbs<N> reduce_wide(ByteView bytes, const Modulus<N>& modulus) {
  const auto high = limbs_from_big_endian<N>(bytes.first(bytes.size() - 8 * N));
  const auto low = limbs_from_big_endian<N>(bytes.last(8 * N));
  return add_modulo(multiply_modulo(modulus.r_cubed, high, modulus),
                    multiply_modulo(modulus.r_squared, low, modulus), modulus.prime);
}

// Time depends on the exponent, which must be public, and not on the base.
template <class Value, std::size_t N>
Value power(const Value& base, const Limbs<N>& exponent, const Value& one) {
  std::array<Value, 16> powers{one};
  for (std::size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * base;
  }
  alignas(64) Value result = one;
  for (std::size_t index = 16 * N; index-- > 0;) {
    for (int bit = 0; bit < 4; ++bit) {
      result = result * result;
    }
    if (nibble(exponent, index) != 0) {
      result = result * powers[nibble(exponent, index)];
    }
  }
  return result;
}

// By Fermat's theorem, so zero gives zero.
template <class Value, std::size_t N>
Value inverse_modulo(const Value& value, Limbs<N> prime, const Value& one) {
  subtract_in_place(prime, Limbs<N>{2});
  return power(value, prime, one);
}

}  // namespace fetool::pairing
