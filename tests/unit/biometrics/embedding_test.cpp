#include "core/biometrics/embedding.hpp"

#include <cmath>

#include "support/support.hpp"

namespace fetool::embedding {
namespace {

using Reals = std::vector<double>;
using ::testing::ElementsAre;

TEST(Embedding, ScoresByBothMetrics) {
  EXPECT_DOUBLE_EQ(score(Metric::cosine, Reals{3, 4}, Reals{40, 30}), 0.96);
  EXPECT_DOUBLE_EQ(score(Metric::cosine, Reals{3e-200, 4e-200}, Reals{4e200, 3e200}), 0.96);
  EXPECT_DOUBLE_EQ(score(Metric::euclidean, Reals{1, 1}, Reals{4, 5}), 5);
  EXPECT_TRUE(matches(Metric::cosine, 0.7, 0.6));
  EXPECT_FALSE(matches(Metric::euclidean, 0.7, 0.6));
}

TEST(Embedding, OnlyCosineNormalisesBeforeQuantising) {
  const Quantiser cosine{Metric::cosine, 1001};
  EXPECT_THAT(cosine.quantise(Reals{30, -40}), ElementsAre(601, -801));
  const Quantiser euclidean{Metric::euclidean, 1000, default_max_norm(0.5)};
  EXPECT_THAT(euclidean.quantise(Reals{0.3, -0.4}), ElementsAre(150, -200));
  EXPECT_EQ(euclidean.unit(), 500);
  test::expect_error(Failure::bad_input, "--max-norm", [&] { euclidean.quantise(Reals{2, 0.1}); });
}

TEST(Embedding, RefusesVectorsWithNoDirection) {
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    const Quantiser quantiser{metric, 100, 1};
    test::expect_error(Failure::bad_input, "zeros", [&] { quantiser.quantise(Reals{0, 0}); });
    test::expect_error(Failure::bad_input, "NaN", [&] { quantiser.quantise(Reals{0.1, NAN}); });
    test::expect_error(Failure::bad_input, "NaN", [&] { quantiser.quantise(Reals{INFINITY, 0}); });
  }
}

}  // namespace
}  // namespace fetool::embedding
