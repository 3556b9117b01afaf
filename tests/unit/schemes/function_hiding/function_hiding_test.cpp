#include "core/schemes/function_hiding/function_hiding.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "support/curves.hpp"

namespace fetool::function_hiding {
namespace {

TEST(FunctionHiding, IsExactAtTheBoundsAtZeroAndBelowIt) {
  test::for_each_curve([](const pairing::Curve& curve) {
    for (const std::size_t length : {1, 6}) {
      const MasterKey master(curve, length, test::seed_from(1));
      const auto bound = static_cast<std::int64_t>(length * 15 * 200);
      for (const auto& y : test::edge_vectors(length, 200)) {
        const FunctionKey key = master.derive_key(y);
        ASSERT_EQ(key.size(), point_count(length));
        for (const auto& x : test::edge_vectors(length, 15)) {
          EXPECT_EQ(decrypt(curve, key, master.encrypt(x), bound),
                    std::inner_product(x.begin(), x.end(), y.begin(), std::int64_t{0}));
        }
      }
    }
  });
}

TEST(FunctionHiding, ZeroVectorsLookLikeAnyOther) {
  const pairing::Curve& curve = *pairing::find_curve("bls12-381");
  const MasterKey master(curve, 3, test::seed_from(1));
  const std::vector<std::int64_t> zero(3);
  const auto expect_fresh = [](const auto& group, const auto& first, const auto& second) {
    for (std::size_t i = 0; i < first.size(); ++i) {
      EXPECT_FALSE(group.equal(first[i], group.identity()));
      EXPECT_FALSE(group.equal(first[i], second[i]));
    }
  };
  expect_fresh(curve.g1(), master.encrypt(zero), master.encrypt(zero));
  expect_fresh(curve.g2(), master.derive_key(zero), master.derive_key(zero));
}

TEST(FunctionHiding, GivesNothingOutOfRangeOrUnderAnotherMasterKey) {
  const pairing::Curve& curve = *pairing::find_curve("bls12-381");
  const std::vector<std::int64_t> v{3, -4};
  const MasterKey master(curve, 2, test::seed_from(1));
  const FunctionKey key = master.derive_key(v);
  EXPECT_EQ(decrypt(curve, key, master.encrypt(v), 25), 25);
  EXPECT_EQ(decrypt(curve, key, master.encrypt(v), 24), std::nullopt);
  EXPECT_EQ(decrypt(curve, key, MasterKey(curve, 2, test::seed_from(2)).encrypt(v), 999),
            std::nullopt);
  EXPECT_EQ(decrypt(curve, key, Ciphertext(key.size(), curve.g1().identity()), 25), std::nullopt);
}

}  // namespace
}  // namespace fetool::function_hiding
