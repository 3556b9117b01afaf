#include "core/biometrics/quantiser.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace fetool::embedding {
namespace {

using Values = std::vector<double>;
using ::testing::ElementsAre;

// Pairs of embeddings of several kinds, which have about 3 entries in 5 in common.
class Pairs {
 public:
  // Calls check(x, y) for a few pairs of every kind, at lengths from 2 to the most.
  void for_each(const std::function<void(const Values&, const Values&)>& check) {
    const std::map<std::string, std::function<double(std::size_t)>> kinds{
        {"signs", [&](std::size_t) { return draw(2) == 0 ? -1 : 1; }},
        {"bits", [&](std::size_t) { return draw(2); }},
        {"sparse bits", [&](std::size_t) { return draw(30) == 0 ? 1 : 0; }},
        {"every fourth", [&](std::size_t i) { return i % 4 == 0 ? draw(2) - 0.5 : 0; }},
        {"two levels", [&](std::size_t) { return 1 + draw(2); }},
        {"four levels", [&](std::size_t) { return 2 * draw(4) - 3; }},
        {"sparse reals", [&](std::size_t) { return draw(10) == 0 ? normal() : 0; }},
        {"small integers", [&](std::size_t) { return std::round(2 * normal()); }},
        {"int8", [&](std::size_t) { return std::round(40 * normal()); }}};
    for (const auto& [name, entry] : kinds) {
      for (const std::size_t length : {2, 7, 64, 100, 128, 384, 512, 1000, 1551, 2048}) {
        SCOPED_TRACE(fmt::format("{} {}", length, name));
        for (int pair = 0; pair < 6; ++pair) {
          Values x(length, 1);
          Values y(length, -1);
          for (std::size_t i = 1; i < length; ++i) {
            x[i] = entry(i);
            y[i] = draw(5) < 3 ? x[i] : entry(i);
          }
          check(x, y);
        }
      }
    }
  }

  double normal() { return std::normal_distribution<double>()(generator_); }

 private:
  double draw(unsigned bound) { return static_cast<double>(generator_() % bound); }

  std::mt19937_64 generator_{5};
};

std::int64_t margin_of(const Quantiser& quantiser, const Values& x, const Values& y) {
  const QuantisedVector probe = quantiser.quantise(x, Side::probe);
  const QuantisedVector enrolled = quantiser.quantise(y, Side::enrolled);
  quantiser.check_rounding(x, probe);
  quantiser.check_rounding(y, enrolled);
  const std::int64_t product = std::inner_product(probe.integers.begin(), probe.integers.end(),
                                                  enrolled.integers.begin(), std::int64_t{0});
  return quantiser.offset() +
         (quantiser.is_cosine() ? product : 2 * product - probe.squares - enrolled.squares);
}

// With the threshold a tolerance to either side of the true score. `steps` gives the scale as a
// multiple of 1, or of the threshold.
void expect_decisions(Metric metric, const Values& x, const Values& y,
                      std::optional<double> steps) {
  const double truth = score(metric, x, y);
  for (const double side : {-1, 1}) {
    const Rule rule{metric,
                    metric == Metric::cosine ? truth - side / 100 : truth / (1 - side / 100)};
    if (std::abs(rule.threshold) < 0.99 || !rule.is_cosine()) {
      const double unit = rule.is_cosine() ? 1 : rule.threshold;
      const double max_norm = 1.01 * std::max(checked_norm(x), checked_norm(y));
      const Quantiser quantiser = choose_quantiser(
          rule, x.size(), max_norm, steps ? std::optional(*steps / unit) : std::nullopt);
      EXPECT_EQ(margin_of(quantiser, x, y) >= 0, side > 0) << name_of(metric) << " " << truth;
    }
  }
}

Values scaled(Values values, double factor) {
  for (double& value : values) {
    value *= factor;
  }
  return values;
}

TEST(Quantiser, DecisionsHoldToTheToleranceForEveryKindOfVector) {
  Pairs().for_each([](const Values& x, const Values& y) {
    expect_decisions(Metric::cosine, x, y, std::nullopt);
    expect_decisions(Metric::euclidean, x, y, std::nullopt);
    expect_decisions(Metric::euclidean, scaled(x, 0.0221), scaled(y, 0.0221), 512);
  });
}

TEST(Quantiser, RoundingToTheNearestDecidesRightlyOrRefuses) {
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    std::array<int, 2> refused{};
    Pairs().for_each([&](const Values& x, const Values& y) {
      try {
        expect_decisions(metric, x, y, 256);
        ++refused[0];
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), ::testing::HasSubstr("round the vector badly"));
        ++refused[1];
      }
    });
    EXPECT_GT(refused[0], 100);
    EXPECT_GT(refused[1], 100);
  }
}

TEST(Quantiser, RoundingToTheNearestTakesVectorsOfRealNumbers) {
  Pairs source;
  for (const std::size_t length : {3, 16, 128, 512, 2048}) {
    for (int trial = 0; trial < 100; ++trial) {
      Values x(length);
      std::ranges::generate(x, [&] { return source.normal() + trial % 3; });
      x = scaled(x, 1 / checked_norm(x));
      for (const Rule& rule : {Rule{Metric::cosine, 0.95}, Rule{Metric::euclidean, 1}}) {
        EXPECT_GE(margin_of({rule, length, 4, 256}, x, x), 0);
      }
    }
  }
}

TEST(Quantiser, ScoresOfTheLongestVectorsFitTheirBits) {
  for (std::size_t length = 1; length <= most_length; length += 23) {
    for (const Rule& rule : {Rule{Metric::cosine, -1}, Rule{Metric::cosine, 0.83},
                             Rule{Metric::cosine, 0.999}, Rule{Metric::euclidean, 0.99}}) {
      const Quantiser quantiser = choose_quantiser(rule, length, {}, {});
      const Values x(length, 0.999999 * quantiser.max_norm / std::sqrt(length));
      const std::int64_t limit = (std::int64_t{1} << (quantiser.score_bits() - 1)) - 1;
      EXPECT_THAT(margin_of(quantiser, x, x),
                  ::testing::AllOf(::testing::Ge(0), ::testing::Lt(limit)));
      EXPECT_GT(margin_of(quantiser, x, scaled(x, -1)), -limit);
    }
  }
}

TEST(Quantiser, IntegerVectorsKeepTheirExactDistances) {
  const Quantiser quantiser = choose_quantiser({Metric::euclidean, 5}, 2, {}, {});
  EXPECT_EQ(margin_of(quantiser, {1, 1}, {4, 5}), 0);
}

TEST(Quantiser, OnlyCosineNormalises) {
  const Quantiser cosine{{Metric::cosine, 0.5}, 2, 1, 1001};
  EXPECT_THAT(cosine.quantise(Values{30, -40}, Side::probe).integers, ElementsAre(601, -801));
  const Quantiser euclidean{{Metric::euclidean, 0.5}, 2, 2, 500};
  EXPECT_THAT(euclidean.quantise(Values{0.3, -0.4}, Side::probe).integers, ElementsAre(150, -200));
  test::expect_error(Failure::bad_input, "--max-norm",
                     [&] { euclidean.quantise(Values{2, 0.1}, Side::probe); });
}

TEST(Quantiser, RefusesVectorsWithNoDirection) {
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    for (const auto& [values, text] :
         {std::pair{Values{0, 0}, "zeros"}, {{0.1, NAN}, "NaN"}, {{INFINITY, 0}, "NaN"}}) {
      test::expect_error(Failure::bad_input, text, [&, &values = values] {
        Quantiser{{metric, 0.5}, 2, 1, 100}.quantise(values, Side::enrolled);
      });
    }
  }
}

}  // namespace
}  // namespace fetool::embedding
