#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

// The thin vector type: the compiler's own, and the few operations that it cannot find by itself.
// Code in this folder calls no library template or inline function, because the linker could pick
// the AVX-512 copy of one for the whole program.
namespace fetool::kernels::FETOOL_ISA {

#ifdef __AVX512F__
constexpr std::size_t vector_bytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t vector_bytes = 32;
#else
constexpr std::size_t vector_bytes = 16;
#endif

constexpr std::size_t lanes = vector_bytes / 4;
constexpr std::size_t wide_lanes = vector_bytes / 8;

using U8 [[gnu::vector_size(vector_bytes)]] = std::uint8_t;
using U32 [[gnu::vector_size(vector_bytes)]] = std::uint32_t;
using I32 [[gnu::vector_size(vector_bytes)]] = std::int32_t;
using U64 [[gnu::vector_size(vector_bytes)]] = std::uint64_t;
using I64 [[gnu::vector_size(vector_bytes)]] = std::int64_t;
using F64 [[gnu::vector_size(vector_bytes)]] = double;

#define FETOOL_INLINE [[gnu::always_inline]] inline

template <class To, class From>
FETOOL_INLINE To as(From bits) {
  return __builtin_bit_cast(To, bits);
}

template <class Vector = U32>
FETOOL_INLINE Vector load(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
FETOOL_INLINE void store(void* to, Vector vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

// For a vector that is used more than once, which g++ might otherwise load again for each use.
FETOOL_INLINE U32 load_once(const void* from) {
  U32 vector = load(from);
#ifdef __SSE2__
  asm("" : "+v"(vector));
#endif
  return vector;
}

FETOOL_INLINE U32 splat(std::uint32_t value) {
  return U32{} + value;
}

FETOOL_INLINE U32 min(U32 a, U32 b) {
  return a < b ? a : b;
}

FETOOL_INLINE U32 max(U32 a, U32 b) {
  return a > b ? a : b;
}

template <auto Pick, class Vector, std::size_t... Lane>
FETOOL_INLINE Vector shuffle_lanes(Vector a, Vector b, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, Pick(Lane)...);
}

// Lane i of the result is lane Pick(i) of a followed by b.
template <auto Pick, class Vector>
FETOOL_INLINE Vector shuffle(Vector a, Vector b) {
  return shuffle_lanes<Pick>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>{});
}

// Each odd lane, copied to the even lane below it.
FETOOL_INLINE U32 odd_lanes(U32 a) {
  return shuffle<[](std::size_t i) { return i | 1; }>(a, a);
}

FETOOL_INLINE U32 blend_even_odd(U32 even, U32 odd) {
  return shuffle<[](std::size_t i) { return i + (i % 2) * lanes; }>(even, odd);
}

// Undo the split into even and odd lanes, keeping one half of each 64-bit result.
FETOOL_INLINE U32 high_halves(U64 even, U64 odd) {
#ifdef __AVX512F__
  return as<U32>(
      _mm512_mask_shuffle_epi32(as<__m512i>(odd), 0x5555, as<__m512i>(even), _MM_PERM_DDBB));
#else
  return blend_even_odd(odd_lanes(as<U32>(even)), as<U32>(odd));
#endif
}

FETOOL_INLINE U32 low_halves(U64 even, U64 odd) {
  return blend_even_odd(as<U32>(even), as<U32>(odd << 32));
}

// The full products of the even lanes.
FETOOL_INLINE U64 multiply_even(U32 a, U32 b) {
#ifdef __AVX512F__
  return as<U64>(_mm512_mul_epu32(as<__m512i>(a), as<__m512i>(b)));
#elif defined(__AVX2__)
  return as<U64>(_mm256_mul_epu32(as<__m256i>(a), as<__m256i>(b)));
#elif defined(__SSE2__)
  return as<U64>(_mm_mul_epu32(as<__m128i>(a), as<__m128i>(b)));
#else
  return (as<U64>(a) & 0xffffffff) * (as<U64>(b) & 0xffffffff);
#endif
}

FETOOL_INLINE I64 multiply_even_signed(U32 a, U32 b) {
#ifdef __AVX512F__
  return as<I64>(_mm512_mul_epi32(as<__m512i>(a), as<__m512i>(b)));
#elif defined(__AVX2__)
  return as<I64>(_mm256_mul_epi32(as<__m256i>(a), as<__m256i>(b)));
#else
  return (as<I64>(as<U64>(a) << 32) >> 32) * (as<I64>(as<U64>(b) << 32) >> 32);
#endif
}

// In each lane, the inner product of its two signed 16-bit halves with those of b.
FETOOL_INLINE U32 multiply_pairs(U32 a, U32 b) {
#ifdef __AVX512F__
  return as<U32>(_mm512_madd_epi16(as<__m512i>(a), as<__m512i>(b)));
#elif defined(__AVX2__)
  return as<U32>(_mm256_madd_epi16(as<__m256i>(a), as<__m256i>(b)));
#elif defined(__SSE2__)
  return as<U32>(_mm_madd_epi16(as<__m128i>(a), as<__m128i>(b)));
#else
  return as<U32>((as<I32>(a << 16) >> 16) * (as<I32>(b << 16) >> 16) +
                 (as<I32>(a) >> 16) * (as<I32>(b) >> 16));
#endif
}

// `wide_lanes` unsigned numbers of `Bytes` each.
template <std::size_t Bytes>
FETOOL_INLINE U64 load_widened(const void* from) {
  if constexpr (Bytes == 8) {
    return load<U64>(from);
  }
#ifdef __AVX512F__
  return as<U64>(Bytes == 2 ? _mm512_cvtepu16_epi64(_mm_loadu_epi16(from))
                            : _mm512_cvtepu32_epi64(_mm256_loadu_epi32(from)));
#elif defined(__AVX2__)
  const auto* const at = static_cast<const __m128i*>(from);
  return as<U64>(Bytes == 2 ? _mm256_cvtepu16_epi64(_mm_loadl_epi64(at))
                            : _mm256_cvtepu32_epi64(_mm_loadu_si128(at)));
#else
  const auto* const at = static_cast<const std::uint8_t*>(from);
  return Bytes == 2 ? U64{load<std::uint16_t>(at), load<std::uint16_t>(at + 2)}
                    : U64{load<std::uint32_t>(at), load<std::uint32_t>(at + 4)};
#endif
}

// `wide_lanes` signed 32-bit numbers.
FETOOL_INLINE F64 load_as_doubles(const void* from) {
#ifdef __AVX512F__
  return _mm512_cvtepi32_pd(_mm256_loadu_epi32(from));
#elif defined(__AVX2__)
  return _mm256_cvtepi32_pd(_mm_loadu_si128(static_cast<const __m128i*>(from)));
#else
  using Pair [[gnu::vector_size(8)]] = std::int32_t;
  return __builtin_convertvector(load<Pair>(from), F64);
#endif
}

constexpr double two_to_52 = 4503599627370496.0;

// For values below 2^52.
FETOOL_INLINE F64 to_double(U64 value) {
  return as<F64>(value | as<std::uint64_t>(two_to_52)) - two_to_52;
}

template <unsigned Bits>
FETOOL_INLINE U32 rotate_left(U32 a) {
  // AVX2 has no rotation, but moves whole bytes in one step.
  if constexpr (vector_bytes == 32 && Bits % 8 == 0) {
    constexpr auto pick = [](std::size_t i) { return i / 4 * 4 + (i + 4 - Bits / 8) % 4; };
    return as<U32>(shuffle<pick>(as<U8>(a), as<U8>(a)));
  } else {
    return (a << Bits) | (a >> (32 - Bits));
  }
}

// count + (a > b), for a and b that are not negative.
FETOOL_INLINE I64 count_greater(I64 count, I64 a, I64 b) {
#ifdef __AVX512F__
  return a > b ? count + 1 : count;
#elif defined(__AVX2__)
  return count - (a > b);
#else
  return count + as<I64>(as<U64>(b - a) >> 63);
#endif
}

// Bit i says whether a < b in lane i.
FETOOL_INLINE std::uint8_t lanes_less(F64 a, F64 b) {
#ifdef __AVX512F__
  return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif defined(__AVX2__)
  return static_cast<std::uint8_t>(_mm256_movemask_pd(as<__m256d>(a < b)));
#else
  const I64 less = a < b;
  return static_cast<std::uint8_t>((less[0] & 1) | (less[1] & 2));
#endif
}

FETOOL_INLINE std::uint16_t lanes_less(U32 a, U32 b) {
#ifdef __AVX512F__
  return _mm512_cmplt_epu32_mask(as<__m512i>(a), as<__m512i>(b));
#elif defined(__AVX2__)
  return static_cast<std::uint16_t>(_mm256_movemask_ps(as<__m256>(a < b)));
#else
  const I32 bits = (a < b) & I32{1, 2, 4, 8};
  return static_cast<std::uint16_t>(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

// Stores the lanes whose bits are set in `kept`, which is public, and returns how many. It may
// write a whole vector.
FETOOL_INLINE std::size_t store_lanes(std::int64_t* out, I64 values, std::uint8_t kept) {
#ifdef __AVX512F__
  // The form that zeroes the other lanes waits, on AMD, for whatever its register held before.
  store(out, _mm512_mask_compress_epi64(as<__m512i>(values), kept, as<__m512i>(values)));
  return static_cast<std::size_t>(__builtin_popcount(kept));
#elif defined(__AVX2__)
  // For each set of kept lanes, the 32-bit lanes to gather, four bits each.
  static constexpr std::uint32_t gathers[16] = {
      0x0,  0x10,   0x32,   0x3210,   0x54,   0x5410,   0x5432,   0x543210,
      0x76, 0x7610, 0x7632, 0x763210, 0x7654, 0x765410, 0x765432, 0x76543210};
  const U32 order = splat(gathers[kept]) >> U32{0, 4, 8, 12, 16, 20, 24, 28};
  store(out, _mm256_permutevar8x32_epi32(as<__m256i>(values), as<__m256i>(order)));
  return static_cast<std::size_t>(__builtin_popcount(kept));
#else
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < wide_lanes; ++lane) {
    out[count] = values[lane];
    count += kept >> lane & 1;
  }
  return count;
#endif
}

// One round of a transposition: rows `Size` apart exchange blocks of `Size` lanes. The first two
// rounds interleave instead, which every instruction set does in one step.
template <std::size_t Size, bool Second>
constexpr std::size_t exchanged_lane(std::size_t i) {
  if (Size == 1) {
    return i / 4 * 4 + i % 4 / 2 + (Second ? 2 : 0) + i % 2 * lanes;
  }
  return (i & ~Size) + (Second ? Size : 0) + ((i & Size) == 0 ? 0 : lanes);
}

// Transposes the square of `lanes` vectors at `rows`.
template <std::size_t Size = 1>
FETOOL_INLINE void transpose(U32* rows) {
  if constexpr (Size < lanes) {
#pragma GCC unroll 16
    for (std::size_t row = 0; row < lanes; ++row) {
      if ((row & Size) == 0) {
        const U32 a = rows[row];
        const U32 b = rows[row + Size];
        rows[row] = shuffle<exchanged_lane<Size, false>>(a, b);
        rows[row + Size] = shuffle<exchanged_lane<Size, true>>(a, b);
      }
    }
    // Interleaving leaves the middle two of every four rows in each other's place.
#pragma GCC unroll 4
    for (std::size_t row = 1; Size == 2 && row < lanes; row += 4) {
      const U32 moved = rows[row];
      rows[row] = rows[row + 1];
      rows[row + 1] = moved;
    }
    transpose<2 * Size>(rows);
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
