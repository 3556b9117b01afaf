#include "core/biometrics/embedding.hpp"

#include "support/support.hpp"

namespace fetool::embedding {
namespace {

using Reals = std::vector<double>;

TEST(Embedding, ScoresByBothMetrics) {
  EXPECT_DOUBLE_EQ(score(Metric::cosine, Reals{3, 4}, Reals{40, 30}), 0.96);
  EXPECT_DOUBLE_EQ(score(Metric::cosine, Reals{3e-200, 4e-200}, Reals{4e200, 3e200}), 0.96);
  EXPECT_DOUBLE_EQ(score(Metric::euclidean, Reals{1, 1}, Reals{4, 5}), 5);
  EXPECT_TRUE(matches(Metric::cosine, 0.7, 0.6));
  EXPECT_FALSE(matches(Metric::euclidean, 0.7, 0.6));
}

}  // namespace
}  // namespace fetool::embedding
