// Plaintext scores of one template against many. Each lane holds another template, so no sum runs
// across lanes, and every vector width adds in the same order.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// Adds `a` and `b` to `sum` at every bit position, and gives the carries.
FETOOL_INLINE U32 add_with_carries(U32& sum, U32 a, U32 b) {
#ifdef __AVX512F__
  const auto before = as<__m512i>(sum);
  const __m512i after = _mm512_ternarylogic_epi32(before, as<__m512i>(a), as<__m512i>(b), 0x96);
  sum = as<U32>(after);
  // Where a and b differ, the carry is the opposite of the new sum.
  return as<U32>(_mm512_ternarylogic_epi32(as<__m512i>(a), as<__m512i>(b), after, 0xd4));
#else
  const U32 either = a ^ b;
  const U32 carries = (a & b) | (sum & either);
  sum ^= either;
  return carries;
#endif
}

FETOOL_INLINE U32 ones_in_bytes(U32 bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return (bits + (bits >> 4)) & 0x0f0f0f0f;
}

FETOOL_INLINE U32 sum_of_bytes(U32 bytes) {
  bytes = (bytes & 0x00ff00ff) + (bytes >> 8 & 0x00ff00ff);
  return (bytes & 0xffff) + (bytes >> 16);
}

// Harley and Seal's population count: a tree of adders leaves one word in 16 to be counted.
struct BitCounter {
  U32 digits[4];
  U32 sixteens;

  FETOOL_INLINE U32 total() const {
    const U32 low = ones_in_bytes(digits[0]) + 2 * ones_in_bytes(digits[1]) +
                    4 * ones_in_bytes(digits[2]) + 8 * ones_in_bytes(digits[3]);
    return 16 * sixteens + sum_of_bytes(low);
  }
};

struct JointBits {
  U32 differing;
  U32 valid;
};

struct HammingCounter {
  const std::uint8_t* code;
  const std::uint8_t* mask;
  const std::uint32_t* codes;
  const std::uint32_t* masks;
  BitCounter differing;
  BitCounter valid;

  // Adds 2^Level words to both counters, and gives the carries out of that level.
  template <unsigned Level>
  FETOOL_INLINE JointBits add(std::size_t word) {
    if constexpr (Level == 0) {
      const U32 both = load(masks + word * lane_group) & load<std::uint32_t>(mask + 4 * word);
      return {(load(codes + word * lane_group) ^ load<std::uint32_t>(code + 4 * word)) & both,
              both};
    } else {
      const JointBits a = add<Level - 1>(word);
      const JointBits b = add<Level - 1>(word + (1U << (Level - 1)));
      return {add_with_carries(differing.digits[Level - 1], a.differing, b.differing),
              add_with_carries(valid.digits[Level - 1], a.valid, b.valid)};
    }
  }

  FETOOL_INLINE JointBits count(std::size_t words) {
    // A byte can count the carries of 31 rounds.
    constexpr std::size_t words_per_sum = std::size_t{31} * 16;
    for (std::size_t word = 0; word < words;) {
      JointBits bytes{};
      for (const std::size_t end = word + words_per_sum; word < end && word < words; word += 16) {
        const JointBits carries = add<4>(word);
        bytes.differing += ones_in_bytes(carries.differing);
        bytes.valid += ones_in_bytes(carries.valid);
      }
      differing.sixteens += sum_of_bytes(bytes.differing);
      valid.sixteens += sum_of_bytes(bytes.valid);
    }
    return {differing.total(), valid.total()};
  }
};

}  // namespace

void panel_products(double* out, const double* const* rows, const double* panel,
                    std::size_t length) {
  for (std::size_t lane = 0; lane < lane_group; lane += 2 * wide_lanes) {
    F64 sums[4][2] = {};
    for (std::size_t i = 0; i < length; ++i) {
      const double* const items = panel + i * lane_group + lane;
#pragma GCC unroll 4
      for (std::size_t row = 0; row < 4; ++row) {
        sums[row][0] += load<F64>(items) * rows[row][i];
        sums[row][1] += load<F64>(items + wide_lanes) * rows[row][i];
      }
    }
    for (std::size_t row = 0; row < 4; ++row) {
      store(out + row * lane_group + lane, sums[row][0]);
      store(out + row * lane_group + lane + wide_lanes, sums[row][1]);
    }
  }
}

void panel_hamming(std::uint32_t* differing, std::uint32_t* overlap, const ShiftedCode& probe,
                   const std::uint32_t* codes, const std::uint32_t* masks, std::size_t words) {
  for (std::size_t lane = 0; lane < lane_group; lane += lanes) {
    JointBits best{splat(1), splat(0)};
    for (std::size_t shift = 0; shift < probe.shifts; ++shift) {
      const std::size_t start = shift * probe.stride;
      const JointBits bits =
          HammingCounter{probe.code + start, probe.mask + start, codes + lane, masks + lane}.count(
              words);
      // Fractions compare by cross products, which can reach 2^32. The left one does so only for
      // a share of 1, which betters nothing; the right one fits once 1 is taken off.
      const auto less = (bits.differing * best.valid <= best.differing * bits.valid - 1) &
                        (best.differing != 0) & (bits.differing != bits.valid);
      const auto better = (bits.valid > probe.min_bits) & (less | (best.valid == 0));
      best = {better ? bits.differing : best.differing, better ? bits.valid : best.valid};
    }
    store(differing + lane, best.differing);
    store(overlap + lane, best.valid);
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
