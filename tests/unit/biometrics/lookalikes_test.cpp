#include <random>

#include "core/biometrics/embedding_batch.hpp"
#include "core/biometrics/eye_batch.hpp"
#include "support/support.hpp"

namespace fetool::lookalikes {
namespace {

// The rows from `first` to `end` all match one another, and no other row matches any.
PairCount count_with_crowd(std::uint64_t rows, std::uint64_t first, std::uint64_t end) {
  BatchSample<bool> sample;
  for (std::uint64_t row = 0; row < rows; ++row) {
    sample.offer([&] { return row >= first && row < end; });
  }
  EXPECT_EQ(sample.kept().size(), std::min<std::uint64_t>(rows, 1024));
  return sample.count(std::logical_and{});
}

TEST(Lookalikes, ABatchNeedsFivePeopleAndOverAThirdOfItsPairs) {
  EXPECT_FALSE(count_with_crowd(0, 0, 0).is_too_alike());
  EXPECT_FALSE(count_with_crowd(4, 0, 4).is_too_alike());
  EXPECT_FALSE(count_with_crowd(5, 0, 3).is_too_alike());   // 3 of 10
  EXPECT_TRUE(count_with_crowd(5, 1, 5).is_too_alike());    // 6 of 10
  EXPECT_FALSE(count_with_crowd(10, 0, 6).is_too_alike());  // 15 of 45
  EXPECT_TRUE(count_with_crowd(7, 0, 5).is_too_alike());    // 10 of 21
  EXPECT_EQ(count_with_crowd(128, 0, 75).matching, 75 * 74 / 2);
}

TEST(Lookalikes, TheSampleIsOfTheWholeBatch) {
  for (const std::uint64_t rows : {200, 3000, 100000}) {
    for (const std::uint64_t first : {std::uint64_t{0}, rows / 5, 2 * rows / 5}) {
      const PairCount count = count_with_crowd(rows, first, first + 3 * rows / 5);
      EXPECT_EQ(count.people, rows);
      EXPECT_NEAR(static_cast<double>(count.matching) / static_cast<double>(count.pairs), 0.36,
                  0.05);
    }
  }
}

TEST(Lookalikes, AProbeNeedsFiveHitsAndOverAThirdOfTheGallery) {
  EXPECT_FALSE(is_too_many(4, 4));
  EXPECT_TRUE(is_too_many(5, 14));
  EXPECT_FALSE(is_too_many(5, 15));
}

TEST(Lookalikes, TheLikeliestMistakeIsNamed) {
  using embedding::Metric;
  using enum embedding::Lookalikes::Cause;
  // Strangers whose 100 entries have this mean and deviation, rounded if those are large.
  const auto cause = [](const embedding::Rule& rule, double mean, double deviation) {
    std::mt19937_64 generator(1);
    embedding::Batch batch(rule);
    std::vector<double> values(100);
    for (int person = 0; person < 30; ++person) {
      for (double& value : values) {
        value = mean + deviation * std::normal_distribution<double>()(generator);
        value = mean > 100 ? std::round(value) : value;
      }
      batch.add(values);
    }
    const auto found = batch.find_lookalikes();
    return found ? std::optional(found->cause) : std::nullopt;
  };
  EXPECT_EQ(cause({Metric::cosine, 0.6}, 0.12, 0.06), euclidean_threshold);
  EXPECT_EQ(cause({Metric::euclidean, 0.6}, 0.12, 0.06), std::nullopt);
  EXPECT_EQ(cause({Metric::cosine, 0.6}, 128, 25), unsigned_values);
  EXPECT_EQ(cause({Metric::cosine, 0.3}, 1, 1), cosine_distance);
  EXPECT_EQ(cause({Metric::cosine, 0}, 0, 1), lenient_threshold);
  EXPECT_EQ(cause({Metric::euclidean, 100}, 0, 1), squared_distance);
  EXPECT_EQ(cause({Metric::euclidean, 1.1}, 0.12, 0.06), lenient_threshold);
  EXPECT_EQ(cause({Metric::euclidean, 1.1}, 0.12, 0), copies);
}

TEST(Lookalikes, EyesMatchUnderRotationAndOnlyWithEnoughValidBits) {
  const iris::Shape shape = iris::find_layout("2x50x2").shape;
  std::mt19937_64 generator(2);
  std::vector<iris::Template> eyes(7, {SecretBytes(200), SecretBytes(200, 1)});
  for (iris::Template& eye : eyes) {
    std::ranges::generate(eye.code, [&] { return generator() & 1; });
  }
  for (const std::int64_t turn : {1, 2, 3}) {
    eyes[turn] = iris::rotate(eyes[0], shape, turn);
  }
  const auto eye_at = [&](std::size_t index) { return eyes[index]; };
  EXPECT_EQ(iris::count_matching_pairs(eyes.size(), eye_at, {shape, 3, 100, 0.2}).matching, 6);
  EXPECT_EQ(iris::count_matching_pairs(eyes.size(), eye_at, {shape, 1, 100, 0.2}).matching, 3);
  EXPECT_EQ(iris::count_matching_pairs(eyes.size(), eye_at, {shape, 3, 200, 0.2}).matching, 0);
  EXPECT_EQ(iris::count_matching_pairs(eyes.size(), eye_at, {shape, 3, 100, 0.6}).matching, 21);
}

}  // namespace
}  // namespace fetool::lookalikes
