#include "core/functions/table_layout.hpp"

#include <cmath>
#include <random>

#include <gtest/gtest.h>

namespace fetool::functions {
namespace {

TEST(TableLayout, RangesAreCoarseAndHaveRoomToSpare) {
  EXPECT_EQ(TableLayout::range_for(0), 5);
  EXPECT_EQ(TableLayout::range_for(0.05), 0.2);
  EXPECT_EQ(TableLayout::range_for(0.0501), 0.5);
  EXPECT_EQ(TableLayout::range_for(255), 2000);
  EXPECT_EQ(TableLayout::range_for(2.5e-31), 1e-30);
}

TEST(TableLayout, ResultsAreWithinTheStatedErrorAndThatWithinTheBound) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> signed_share(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> weights;
    std::vector<double> ranges;
    double size = 0;
    const double overall = std::pow(10, 100 * signed_share(random));
    while (weights.size() <= trial % 40U) {
      const double largest = std::pow(10, 6 * signed_share(random));
      ranges.push_back(TableLayout::range_for(largest));
      weights.push_back(overall * signed_share(random) / (trial % 3 == 0 ? 1 : largest));
      size += std::abs(weights.back()) * largest;
    }
    const ScaledWeights row = scale_weights(weights, ranges, 0);
    long double plain = 0;
    std::int64_t units = 0;
    std::int64_t absolute_sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double share = signed_share(random);
      plain += static_cast<long double>(weights[i]) * share * ranges[i];
      units += row.units[i] * std::llrint(share * units_in_range);
      absolute_sum += std::abs(row.units[i]);
    }
    ASSERT_LE(std::abs(units * row.scale.value() - plain), row.error.total());
    ASSERT_LE(row.error.total(), 1e-4 * size);
    ASSERT_LE(absolute_sum, units_per_weight * std::ssize(weights));
  }
}

}  // namespace
}  // namespace fetool::functions
