// The trials of the sampler in random/gaussian.hpp. Floating point here is only addition and
// multiplication of normal numbers, which take constant time and round alike on every processor.
#include <numbers>

#include "core/base/declassify.hpp"
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// ln(2)^i / i!
constexpr double exp2_coefficient(int i) {
  return i == 0 ? 1.0 : exp2_coefficient(i - 1) * std::numbers::ln2 / i;
}

// Two terms of the series, over f^First.
template <int First>
FETOOL_INLINE F64 exp2_terms(F64 f) {
  constexpr double constant = exp2_coefficient(First);
  constexpr double slope = exp2_coefficient(First + 1);
  return constant + slope * f;
}

// 2^-t for t in [0, 16): a shift of the exponent, and Taylor's series to degree 12 on |f| <= 1/2.
FETOOL_INLINE F64 exp2_negative(F64 t) {
  const F64 rounded = t + two_to_52;
  const F64 f = (rounded - two_to_52) - t;
  const F64 f2 = f * f;
  const F64 f4 = f2 * f2;
  constexpr double last = exp2_coefficient(12);
  const F64 low = exp2_terms<0>(f) + exp2_terms<2>(f) * f2;
  const F64 middle = exp2_terms<4>(f) + exp2_terms<6>(f) * f2;
  const F64 high = exp2_terms<8>(f) + exp2_terms<10>(f) * f2 + last * f4;
  const F64 power = low + (middle + high * f4) * f4;
  return as<F64>(as<U64>(power) - (as<U64>(rounded) << 52));
}

// x for each trial: how many thresholds lie below the top 63 bits of its word. All are compared.
FETOOL_INLINE void draw_bases(I64* bases, const std::uint8_t* words, const GaussianTable& table) {
  constexpr std::size_t together = 4;
  for (std::size_t v = 0; v < gaussian_trials / wide_lanes; v += together) {
    I64 uniform[together];
    I64 count[together] = {};
    for (std::size_t i = 0; i < together; ++i) {
      uniform[i] = as<I64>(load<U64>(words + (v + i) * vector_bytes) >> 1);
    }
    for (std::size_t t = 0; t < table.threshold_count; ++t) {
      const I64 threshold = I64{} + table.thresholds[t];
      for (std::size_t i = 0; i < together; ++i) {
        count[i] = count_greater(count[i], uniform[i], threshold);
      }
    }
    for (std::size_t i = 0; i < together; ++i) {
      bases[v + i] = count[i];
    }
  }
}

}  // namespace

std::size_t gaussian(std::int64_t* out, const std::uint8_t* keystream, const GaussianTable& table) {
  constexpr std::size_t vectors = gaussian_trials / wide_lanes;
  const std::uint8_t* const coin_words = keystream + keystream_group;
  const std::uint8_t* const offset_words =
      table.stride_bits <= narrow_stride_bits ? coin_words : coin_words + keystream_group;
  const std::uint64_t offset_mask = (std::uint64_t{1} << table.stride_bits) - 1;

  // Short loops, one after another, let the processor overlap many trials.
  I64 samples[vectors];
  F64 chances[vectors];
  draw_bases(samples, keystream, table);
  for (std::size_t v = 0; v < vectors; ++v) {
    const U64 base = as<U64>(samples[v]);
    const U64 positive = load<U64>(keystream + v * vector_bytes) & 1;
    const U64 offset = (load<U64>(offset_words + v * vector_bytes) & offset_mask) + positive;
    const F64 fraction = to_double(offset) * table.inverse_stride;
    chances[v] = fraction * (fraction + to_double(base + base)) * table.exponent_scale;
    const U64 negate = positive - 1;
    samples[v] = as<I64>((((base << table.stride_bits) + offset) ^ negate) - negate);
  }
  for (F64& chance : chances) {
    chance = exp2_negative(chance);
  }
  std::uint8_t succeeded[vectors];
#pragma GCC unroll 32
  for (std::size_t v = 0; v < vectors; ++v) {
    const U64 coin_bits = load<U64>(coin_words + v * vector_bytes) >> narrow_stride_bits;
    const F64 coin = as<F64>(coin_bits | as<std::uint64_t>(1.0)) - 1.0;
    succeeded[v] = lanes_less(coin, chances[v]);
  }
  // Valgrind cannot run AVX-512, where the mark would cost a fifth of the time.
  if constexpr (vector_bytes < 64) {
    declassify(succeeded, sizeof succeeded);
  }
  std::size_t kept = 0;
#pragma GCC unroll 32
  for (std::size_t v = 0; v < vectors; ++v) {
    kept += store_lanes(out + kept, samples[v], succeeded[v]);
  }
  return kept;
}

}  // namespace fetool::kernels::FETOOL_ISA
