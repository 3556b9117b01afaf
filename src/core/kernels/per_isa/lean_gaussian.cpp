// The trials of the lean sampler in random/gaussian.hpp. As in gaussian.cpp, floating point is only
// addition and multiplication of normal numbers.
#include <numbers>

#include "core/base/declassify.hpp"
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

constexpr std::size_t column_words_bytes = 4 * lane_group;
constexpr std::size_t trial_words_bytes = 4 * lean_trials;

// x for each trial. The top 32 bits of its uniform number, less 2^31, are its own word. The low 31
// are its column's, and they matter only where that word equals the top of a threshold.
FETOOL_INLINE void count_thresholds(std::int32_t* bases, const std::uint8_t* column_words,
                                    const std::uint8_t* trial_words, const GaussianTable& table) {
  constexpr std::size_t together = 8;
  for (std::size_t column = 0; column < lane_group; column += lanes) {
    const I32 low = as<I32>(load(column_words + 4 * column) >> 1);
    I32 tops[sizeof table.thresholds / sizeof table.thresholds[0]];
    for (std::size_t t = 0; t < table.threshold_count; ++t) {
      const std::int64_t threshold = table.thresholds[t];
      tops[t] = static_cast<std::int32_t>((threshold >> 31) + INT32_MIN) +
                (low > static_cast<std::int32_t>(threshold & INT32_MAX));
    }
    for (std::size_t first = column; first < lean_trials; first += together * lane_group) {
      I32 count[together] = {};
      for (std::size_t t = 0; t < table.threshold_count; ++t) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < together; ++i) {
          count[i] -= load<I32>(trial_words + 4 * (first + i * lane_group)) > tops[t];
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < together; ++i) {
        store(bases + first + i * lane_group, count[i]);
      }
    }
  }
}

// Of P, where P(g) / P(-g) is Pade's approximant of degree 6 to 2^g. For |g| <= 1/2 it is within
// 2^-62. The coefficient of g^i is (12 - i)! / (i! (6 - i)! ln(2)^(6 - i)).
constexpr double pade_coefficient(int i) {
  return i == 6 ? 1.0
                : pade_coefficient(i + 1) * ((12 - i) * (i + 1)) / (6 - i) / std::numbers::ln2;
}

// Whether coin / 2^32 < 2^-c, for c in [0, 16). Multiplying out leaves no division.
FETOOL_INLINE std::uint8_t lanes_below_power(F64 coin, F64 c) {
  constexpr double a[] = {pade_coefficient(0), pade_coefficient(1), pade_coefficient(2),
                          pade_coefficient(3), pade_coefficient(4), pade_coefficient(5)};
  // Its low 12 bits are -32, and adding it rounds c to a whole number there.
  constexpr double rounder = two_to_52 + 4096 - 32;
  const F64 rounded = c + rounder;
  const F64 g = (rounded - rounder) - c;
  const F64 g2 = g * g;
  const F64 even = ((g2 + a[4]) * g2 + a[2]) * g2 + a[0];
  const F64 odd = ((a[5] * g2 + a[3]) * g2 + a[1]) * g;
  return lanes_less(coin * (even - odd), as<F64>(as<U64>(even + odd) - (as<U64>(rounded) << 52)));
}

template <std::size_t OffsetBytes>
std::size_t run_lean_trials(std::int64_t* out, const std::uint8_t* bits,
                            const GaussianTable& table) {
  constexpr std::size_t vectors = lean_trials / wide_lanes;
  constexpr std::size_t row_vectors = lane_group / wide_lanes;
  const std::uint8_t* const uniform_words = bits + 2 * column_words_bytes;
  const std::uint8_t* const coin_words = uniform_words + trial_words_bytes;
  const std::uint8_t* const offset_words = coin_words + trial_words_bytes;
  const unsigned stride_bits = table.stride_bits;
  const std::uint64_t stride = std::uint64_t{1} << stride_bits;
  const auto two_strides = static_cast<double>(2 * stride);
  const double scale = table.exponent_scale * table.inverse_stride * table.inverse_stride;

  alignas(vector_bytes) std::int32_t bases[lean_trials];
  count_thresholds(bases, bits, uniform_words, table);

  I64 samples[vectors];
  F64 exponents[vectors];
  for (std::size_t v = 0; v < vectors; ++v) {
    const U64 word = load_widened<OffsetBytes>(offset_words + v * wide_lanes * OffsetBytes);
    const U64 positive = word & 1;
    const U64 y = word >> 1 & (stride - 1);
    const F64 t = to_double(y + positive);
    exponents[v] = t * (t + load_as_doubles(bases + v * wide_lanes) * two_strides) * scale;
    // kx + y + 1, or -(kx + y).
    const U64 magnitude = load_widened<4>(bases + v * wide_lanes) << stride_bits | y;
    samples[v] = as<I64>((magnitude ^ (positive - 1)) + 1);
  }

  // A coin is its own word, plus 2^31, plus 20 bits after the point from its column.
  F64 coin_rest[row_vectors];
  for (std::size_t v = 0; v < row_vectors; ++v) {
    const U64 word = load_widened<4>(bits + column_words_bytes + 4 * v * wide_lanes);
    coin_rest[v] = to_double(word >> 12) * 0x1p-20 + 0x1p31;
  }
  std::uint8_t succeeded[vectors];
  for (std::size_t row = 0; row < vectors; row += row_vectors) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < row_vectors; ++v) {
      const F64 coin = load_as_doubles(coin_words + 4 * (row + v) * wide_lanes) + coin_rest[v];
      succeeded[row + v] = lanes_below_power(coin, exponents[row + v]);
    }
  }
  if constexpr (vector_bytes < 64) {
    declassify(succeeded, sizeof succeeded);
  }
  std::size_t kept = 0;
#pragma GCC unroll 8
  for (std::size_t v = 0; v < vectors; ++v) {
    kept += store_lanes(out + kept, samples[v], succeeded[v]);
  }
  return kept;
}

}  // namespace

std::size_t lean_gaussian(std::int64_t* out, const std::uint8_t* bits, const GaussianTable& table) {
  static_assert(lean_offset_bytes(15) == 2 && lean_offset_bytes(16) == 4 &&
                lean_offset_bytes(31) == 4 && lean_offset_bytes(32) == 8);
  if (table.stride_bits < 16) {
    return run_lean_trials<2>(out, bits, table);
  }
  return (table.stride_bits < 32 ? run_lean_trials<4> : run_lean_trials<8>)(out, bits, table);
}

}  // namespace fetool::kernels::FETOOL_ISA
