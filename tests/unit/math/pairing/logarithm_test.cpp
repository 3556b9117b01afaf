#include "core/math/pairing/logarithm.hpp"

#include <gtest/gtest.h>

#include "core/math/pairing/staged_logarithm.hpp"
#include "support/curves.hpp"

namespace fetool::pairing {
namespace {

TEST(Logarithm, FindsEveryExponentInRangeAndNoneBeyond) {
  test::for_each_curve([](const Curve& curve) {
    const Gt base = test::pairing_of_generators(curve);
    for (const std::int64_t bound : {0, 1, 2, 7, 50, 700}) {
      for (const std::size_t searches : {1, 1000}) {
        const Logarithm logarithm(curve, base, bound, searches);
        for (std::int64_t z = -bound - 12; z <= bound + 12; ++z) {
          EXPECT_EQ(logarithm.find(curve.power(base, z)),
                    std::abs(z) <= bound ? std::optional(z) : std::nullopt);
        }
      }
    }
  });
}

TEST(Logarithm, ReachesTheEndsOfAWideRange) {
  const Curve& curve = *find_curve("bls12-381");
  const Gt base = test::pairing_of_generators(curve);
  constexpr std::int64_t bound = 100'000'000;
  const Logarithm logarithm(curve, base, bound);
  for (const std::int64_t z : {-bound, bound, 2047L, 2048L, -31'415'926L}) {
    EXPECT_EQ(logarithm.find(curve.power(base, z)), z);
  }
  EXPECT_EQ(logarithm.find(curve.power(base, bound + 1)), std::nullopt);
}

// Its table takes several tasks, and its search many runs of giant steps.
TEST(Logarithm, FindsExponentsAllOverAVeryWideRange) {
  const Curve& curve = *find_curve("bn254-fentec");
  const Gt base = test::pairing_of_generators(curve);
  constexpr std::int64_t bound = 4'000'000'000;
  const Logarithm logarithm(curve, base, bound, 10);
  for (std::int64_t z = -bound; z <= bound; z += 399'999'989) {
    EXPECT_EQ(logarithm.find(curve.power(base, z)), z);
  }
  for (std::int64_t z = 0; z < 150'000; z += 533) {
    EXPECT_EQ(logarithm.find(curve.power(base, z)), z);
  }
}

TEST(Logarithm, FindsTheSameInStagesWhateverTheStride) {
  const Curve& curve = *find_curve("bls12-381");
  const Gt base = test::pairing_of_generators(curve);
  constexpr std::int64_t bound = 205;
  for (const std::int64_t stride : {1, 10, 1000}) {
    const StagedLogarithm logarithm(curve, base, bound, stride);
    for (std::int64_t z = -bound - 12; z <= bound + 12; ++z) {
      EXPECT_EQ(logarithm.find(curve.power(base, z)),
                std::abs(z) <= bound ? std::optional(z) : std::nullopt);
    }
  }
}

TEST(Logarithm, GivesNoAnswerToTheBaseOne) {
  const Curve& curve = *find_curve("bls12-381");
  const Gt one = curve.pair(curve.g1().identity(), curve.g2().generator());
  EXPECT_EQ(Logarithm(curve, one, 10).find(one), std::nullopt);
}

}  // namespace
}  // namespace fetool::pairing
