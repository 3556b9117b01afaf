#include "core/schemes/ckks/wide_encoder.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "core/schemes/ckks/encoder.hpp"

namespace fetool::ckks {
namespace {

constexpr Int128 widest = (Int128{1} << WideEncoder::coefficient_bits) - 1;

// Slot j becomes slot 3j, or zero if j is odd. Slot 0 goes to slot 1 as well.
template <class Values>
Values shuffled_slots(const Values& slots) {
  Values moved(slots.size(), typename Values::value_type{});
  for (std::size_t j = 0; j < slots.size(); j += 2) {
    moved[3 * j % slots.size()] = slots[j];
  }
  moved[1] = slots[0];
  return moved;
}

TEST(WideEncoder, MovesSlotsUnderTheLargestPads) {
  std::mt19937_64 generator(2);
  for (const std::size_t degree : {256, 32768}) {
    const WideEncoder wide(degree);
    const auto map = [&](const WideCoefficients& plain) {
      return wide.encode(shuffled_slots(wide.decode(plain)));
    };
    std::vector<double> small(degree);
    std::ranges::generate(small, [&] { return static_cast<double>(generator() >> 35); });
    const Encoder encoder(degree);
    const Coefficients expected = encoder.encode(shuffled_slots(encoder.decode(small, 1)), 1);

    // All of one sign is the worst case: nearly everything adds up in slot 0.
    const Int128 most = widest - (1 << 29);
    std::vector<WideCoefficients> pads{WideCoefficients(degree, most),
                                       WideCoefficients(degree, -most), WideCoefficients(degree)};
    std::ranges::generate(pads[2], [&] { return Int128{generator()} * (generator() >> 41); });
    for (WideCoefficients& pad : pads) {
      const WideCoefficients moved_pad = map(pad);
      for (std::size_t k = 0; k < degree; ++k) {
        pad[k] += static_cast<std::int64_t>(small[k]);
      }
      const WideCoefficients moved_sum = map(pad);
      for (std::size_t k = 0; k < degree; ++k) {
        ASSERT_NEAR(static_cast<double>(moved_sum[k] - moved_pad[k] - expected[k]), 0, 1) << k;
      }
    }
  }
}

// A pad must come off under another release, on another machine. These sums are of a model of
// docs/formats/grote.md in unbounded integers, with the roots taken from mpmath.
TEST(WideEncoder, GivesTheSameBitsEverywhere) {
  for (const auto& [degree, pinned] :
       {std::pair<std::size_t, std::uint64_t>{16384, 9071707425454256935U},
        {32768, 4469094461588774251U}}) {
    const WideEncoder wide(degree);
    WideCoefficients plain(degree);
    Int128 value = 1;
    std::ranges::generate(plain, [&] { return value = (value * 1000003 + 1) & widest; });
    std::uint64_t sum = 0;
    for (const Int128 coefficient : wide.encode(shuffled_slots(wide.decode(plain)))) {
      sum = sum * 31 + static_cast<std::uint64_t>(coefficient);
    }
    EXPECT_EQ(sum, pinned);
  }
}

}  // namespace
}  // namespace fetool::ckks
