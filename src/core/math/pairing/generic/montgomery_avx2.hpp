#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include "core/math/pairing/generic/lane_digits.hpp"

// The steps of montgomery_portable.hpp on four residues at once, in digits of 28 bits, so that R is
// 2^(28L). That is hundreds of times p, so residues may lie anywhere in [0, 2p), and a product
// needs no last subtraction. These functions take everything through memory.
namespace fetool::pairing::avx2 {

template <std::size_t L>
using Digits = LaneDigits<L, 4>;
constexpr int digit_bits = Digits<1>::bits;
constexpr std::int64_t digit_mask = Digits<1>::mask;

#define FETOOL_AVX2 gnu::target("avx2")

template <std::size_t L>
[[FETOOL_AVX2, gnu::always_inline]] inline __m256i load(const Digits<L>& a, std::size_t j) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a.digit[j]));
}

template <std::size_t L>
[[FETOOL_AVX2, gnu::always_inline]] inline void store(Digits<L>& a, std::size_t j, __m256i digit) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(a.digit[j]), digit & digit_mask);
}

// Modulo 2p. The upper half of each lane holds the candidate that may be negative, and the lower
// half that plus 2p, so one chain of carries serves both.
template <bool Subtracts, std::size_t L>
[[FETOOL_AVX2, gnu::noinline]] Digits<L> add_modulo(const Digits<L>& a, const Digits<L>& b,
                                                    const Digits<L>& prime) {
  __m256i both[L];
#pragma GCC unroll 14
  for (std::size_t j = 0; j < L; ++j) {
    const __m256i plain = Subtracts ? load(a, j) - load(b, j) : load(a, j) + load(b, j);
    const __m256i twice = _mm256_shuffle_epi32(plain, 0xa0);
    both[j] = Subtracts ? _mm256_add_epi32(twice, _mm256_slli_epi64(load(prime, j), 1))
                        : _mm256_sub_epi32(twice, _mm256_slli_epi64(load(prime, j), 33));
    if (j > 0) {
      both[j] = _mm256_add_epi32(both[j], _mm256_srai_epi32(both[j - 1], digit_bits));
    }
  }
  const __m256i half = _mm256_slli_epi64(_mm256_srli_epi64(~both[L - 1], 63), 5);
  Digits<L> out;
#pragma GCC unroll 14
  for (std::size_t j = 0; j < L; ++j) {
    store(out, j, _mm256_srlv_epi64(both[j], half));
  }
  return out;
}

// sum += a * word. The L sums, the word and one product fill the registers, and the compiler must
// not make them spill by starting several products at once.
template <std::size_t L>
[[FETOOL_AVX2, gnu::always_inline]] inline void add_row(__m256i* sum, const Digits<L>& a,
                                                        __m256i word) {
#pragma GCC unroll 14
  for (std::size_t j = 0; j < L; ++j) {
    __m256i product;
    asm("vpmuludq %[digit], %[word], %[product]; vpaddq %[product], %[sum], %[sum]"
        : [sum] "+x"(sum[j]), [product] "=&x"(product)
        : [word] "x"(word), [digit] "m"(a.digit[j]));
  }
}

// A sum has at most 7L products of 56 bits, so it needs no carries until the end. Each of `a` is
// read L times, which is a quarter quicker if it lies on a boundary of 32 bytes.
template <std::size_t L, std::size_t K>
[[FETOOL_AVX2, gnu::noinline]] Digits<L> sum_of_products(const std::array<const Digits<L>*, K>& a,
                                                         const std::array<const Digits<L>*, K>& b,
                                                         const Digits<L>& prime,
                                                         std::int64_t minus_inverse) {
  static_assert((K + 1) * L < 128);
  // These stay in memory, for want of registers.
  const __m256i inverse = _mm256_set1_epi64x(minus_inverse);
  const __m256i mask = _mm256_set1_epi64x(digit_mask);
  __m256i sum[L] = {};
#pragma GCC unroll 1
  for (std::size_t i = 0; i < L; ++i) {
#pragma GCC unroll 6
    for (std::size_t k = 0; k < K; ++k) {
      add_row(sum, *a[k], load(*b[k], i));
    }
    __m256i multiple;
    asm("vpmuludq %[inverse], %[low], %[out]; vpand %[mask], %[out], %[out]"
        : [out] "=&x"(multiple)
        : [low] "x"(sum[0]), [inverse] "m"(inverse), [mask] "m"(mask));
    add_row(sum, prime, multiple);
    sum[1] += _mm256_srli_epi64(sum[0], digit_bits);
#pragma GCC unroll 14
    for (std::size_t j = 0; j < L; ++j) {
      sum[j] = j + 1 < L ? sum[j + 1] : __m256i{};
    }
  }
  Digits<L> out;
#pragma GCC unroll 14
  for (std::size_t j = 0; j < L; ++j) {
    sum[j] += j > 0 ? _mm256_srli_epi64(sum[j - 1], digit_bits) : __m256i{};
    store(out, j, sum[j]);
  }
  return out;
}

// Here bit i of a mask stands for lane i.
template <std::size_t L>
[[FETOOL_AVX2, gnu::noinline]] Digits<L> choose(Mask mask, const Digits<L>& if_set,
                                                const Digits<L>& if_clear) {
  const __m256i bits =
      _mm256_srlv_epi64(_mm256_set1_epi64x(static_cast<std::int64_t>(mask)), __m256i{0, 1, 2, 3});
  const __m256i chosen = -(bits & 1);
  Digits<L> out;
  for (std::size_t j = 0; j < L; ++j) {
    store(out, j, (load(if_set, j) & chosen) | (load(if_clear, j) & ~chosen));
  }
  return out;
}

template <std::size_t L>
[[FETOOL_AVX2, gnu::noinline]] Mask is_zero(const Digits<L>& a, const Digits<L>& prime) {
  __m256i from_zero{};
  __m256i from_prime{};
  for (std::size_t j = 0; j < L; ++j) {
    from_zero |= load(a, j);
    from_prime |= load(a, j) ^ load(prime, j);
  }
  return static_cast<Mask>(
      _mm256_movemask_pd(_mm256_castsi256_pd((from_zero - 1) | (from_prime - 1))));
}

#undef FETOOL_AVX2

}  // namespace fetool::pairing::avx2

#endif
