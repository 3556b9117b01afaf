#pragma once

#include "core/math/pairing/limbs.hpp"

// The steps of modular arithmetic in plain C++. montgomery_x86.hpp has the same in assembly.
namespace fetool::pairing::portable {

// value < 2p
template <std::size_t N>
Limbs<N> reduce_once(const Limbs<N>& value, const Limbs<N>& prime) {
  Limbs<N> less = value;
  return choose(mask_of_bit(subtract_in_place(less, prime)), value, less);
}

template <std::size_t N>
Limbs<N> add_modulo(const Limbs<N>& a, const Limbs<N>& b, const Limbs<N>& prime) {
  Limbs<N> sum = a;
  add_in_place(sum, b);
  return reduce_once(sum, prime);
}

template <std::size_t N>
Limbs<N> subtract_modulo(const Limbs<N>& a, const Limbs<N>& b, const Limbs<N>& prime) {
  Limbs<N> difference = a;
  const Mask borrowed = mask_of_bit(subtract_in_place(difference, b));
  add_in_place(difference, choose(borrowed, prime, Limbs<N>{}));
  return difference;
}

// (top, sum) += a * word
template <std::size_t N>
[[gnu::always_inline]] inline void add_row(Limbs<N>& sum, std::uint64_t& top, const Limbs<N>& a,
                                           std::uint64_t word) {
  std::uint64_t carry = 0;
#pragma GCC unroll 6
  for (std::size_t i = 0; i < N; ++i) {
    const Uint128 product = Uint128{a[i]} * word + sum[i] + carry;
    sum[i] = static_cast<std::uint64_t>(product);
    carry = static_cast<std::uint64_t>(product >> 64);
  }
  top += carry;
}

// See montgomery.hpp.
template <std::size_t N>
Limbs<N> sum_of_products(std::span<const Limbs<N>* const> a, std::span<const Limbs<N>* const> b,
                         const Modulus<N>& modulus) {
  Limbs<N> sum{};
  for (std::size_t i = 0; i < N; ++i) {
    std::uint64_t top = 0;
    for (std::size_t k = 0; k < a.size(); ++k) {
      add_row(sum, top, *a[k], (*b[k])[i]);
    }
    add_row(sum, top, modulus.prime, sum[0] * modulus.minus_inverse);
#pragma GCC unroll 6
    for (std::size_t j = 1; j < N; ++j) {
      sum[j - 1] = sum[j];
    }
    sum[N - 1] = top;
  }
  return reduce_once(sum, modulus.prime);
}

}  // namespace fetool::pairing::portable
