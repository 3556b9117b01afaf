#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include "core/math/pairing/generic/lane_digits.hpp"

// The steps of montgomery_portable.hpp on eight residues at once, in digits of 52 bits, so that R
// is 2^(52L). These functions alone use AVX-512, and they take everything through memory.
namespace fetool::pairing::ifma {

template <std::size_t L>
using Digits = LaneDigits<L, 8>;
constexpr unsigned digit_bits = Digits<1>::bits;
constexpr std::int64_t digit_mask = Digits<1>::mask;

#define FETOOL_IFMA gnu::target("avx512f,avx512ifma")

template <std::size_t L>
[[FETOOL_IFMA, gnu::always_inline]] inline __m512i load(const Digits<L>& a, std::size_t j) {
  return _mm512_loadu_si512(a.digit[j]);
}

// Of the two numbers `low` and low + p, writes the one in [0, p). Their digits may be any size.
template <std::size_t L>
[[FETOOL_IFMA, gnu::always_inline]] inline void store_reduced(Digits<L>& out, __m512i* low,
                                                              __m512i* high) {
#pragma GCC unroll 8
  for (std::size_t j = 1; j < L; ++j) {
    low[j] += low[j - 1] >> digit_bits;
    high[j] += high[j - 1] >> digit_bits;
  }
  const __mmask8 negative = _mm512_cmplt_epi64_mask(low[L - 1], __m512i{});
#pragma GCC unroll 8
  for (std::size_t j = 0; j < L; ++j) {
    _mm512_storeu_si512(out.digit[j],
                        _mm512_mask_blend_epi64(negative, low[j], high[j]) & digit_mask);
  }
}

template <bool Subtracts, std::size_t L>
[[FETOOL_IFMA, gnu::noinline]] Digits<L> add_modulo(const Digits<L>& a, const Digits<L>& b,
                                                    const Digits<L>& prime) {
  __m512i low[L];
  __m512i high[L];
#pragma GCC unroll 8
  for (std::size_t j = 0; j < L; ++j) {
    low[j] = Subtracts ? load(a, j) - load(b, j) : load(a, j) + load(b, j) - load(prime, j);
    high[j] = low[j] + load(prime, j);
  }
  Digits<L> out;
  store_reduced(out, low, high);
  return out;
}

// sum += a * word, with no carries: the twelve spare bits of each digit hold them.
template <std::size_t L>
[[FETOOL_IFMA, gnu::always_inline]] inline void add_row(__m512i* sum, const Digits<L>& a,
                                                        __m512i word) {
#pragma GCC unroll 8
  for (std::size_t j = 0; j < L; ++j) {
    sum[j] = _mm512_madd52lo_epu64(sum[j], load(a, j), word);
    sum[j + 1] = _mm512_madd52hi_epu64(sum[j + 1], load(a, j), word);
  }
}

template <std::size_t L, std::size_t K>
[[FETOOL_IFMA, gnu::noinline]] Digits<L> sum_of_products(const std::array<const Digits<L>*, K>& a,
                                                         const std::array<const Digits<L>*, K>& b,
                                                         const Digits<L>& prime,
                                                         std::int64_t minus_inverse) {
  __m512i sum[2 * L];
#pragma GCC unroll 16
  for (__m512i& digit : sum) {
    digit = __m512i{};
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < L; ++i) {
#pragma GCC unroll 6
    for (std::size_t k = 0; k < K; ++k) {
      add_row(sum + i, *a[k], load(*b[k], i));
    }
    add_row(sum + i, prime,
            _mm512_madd52lo_epu64(__m512i{}, sum[i], _mm512_set1_epi64(minus_inverse)));
    sum[i + 1] += sum[i] >> digit_bits;
  }
#pragma GCC unroll 8
  for (std::size_t j = 0; j < L; ++j) {
    sum[j] = sum[L + j] - load(prime, j);
  }
  Digits<L> out;
  store_reduced(out, sum, sum + L);
  return out;
}

// Here bit i of a mask stands for lane i.
template <std::size_t L>
[[FETOOL_IFMA, gnu::noinline]] Digits<L> choose(Mask mask, const Digits<L>& if_set,
                                                const Digits<L>& if_clear) {
  Digits<L> out;
  for (std::size_t j = 0; j < L; ++j) {
    __m512i first = load(if_clear, j);
    __m512i second = load(if_set, j);
    asm("" : "+v"(first), "+v"(second));  // Both are read in full, whatever the mask.
    _mm512_storeu_si512(out.digit[j],
                        _mm512_mask_blend_epi64(static_cast<__mmask8>(mask), first, second));
  }
  return out;
}

template <std::size_t L>
[[FETOOL_IFMA, gnu::noinline]] Mask is_zero(const Digits<L>& a, const Digits<L>& /*prime*/) {
  __m512i any{};
  for (std::size_t j = 0; j < L; ++j) {
    any |= load(a, j);
  }
  return _mm512_testn_epi64_mask(any, any);
}

#undef FETOOL_IFMA

}  // namespace fetool::pairing::ifma

#endif
