#include "core/random/ternary.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/isa.hpp"

namespace fetool::random {
namespace {

TEST(Ternary, TakesEachOfThreeValuesAThirdOfTheTime) {
  std::vector<std::int64_t> samples(90000);
  Stream stream(test::seed_from(1), 0, 0);
  sample_ternary(stream, samples);
  EXPECT_EQ(std::ranges::min(samples), -1);
  EXPECT_EQ(std::ranges::max(samples), 1);
  for (const std::int64_t value : {-1, 0, 1}) {
    EXPECT_NEAR(static_cast<double>(std::ranges::count(samples, value)), 30000,
                5 * std::sqrt(20000));
  }
}

}  // namespace
}  // namespace fetool::random
