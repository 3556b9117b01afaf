#include <cmath>
#include <numbers>
#include <random>

#include "cli/calibration/calibrate.hpp"
#include "core/biometrics/embedding.hpp"
#include "core/biometrics/iris.hpp"
#include "core/kernels/isa.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::calibration {
namespace {

using PairScore = std::function<double(std::size_t, std::size_t)>;

// Counts errors the slow way, with the threshold as a user would type it.
void expect_counts(const Curves& curves, const std::vector<std::size_t>& owners,
                   const PairScore& score, const std::function<bool(double, double)>& matches) {
  std::array<std::vector<double>, 2> scores;
  for (std::size_t a = 0; a < owners.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      scores[owners[a] == owners[b] ? 1 : 0].push_back(score(a, b));
    }
  }
  ASSERT_EQ(curves.false_matches.pairs(), scores[0].size());
  ASSERT_EQ(curves.false_non_matches.pairs(), scores[1].size());
  for (std::size_t at = 0; at < curves.grid.size(); at += 125) {
    const auto accepted = [&](double value) {
      return matches(value, std::stod(curves.grid.text(at)));
    };
    ASSERT_EQ(curves.false_matches.errors(at), std::ranges::count_if(scores[0], accepted)) << at;
    ASSERT_EQ(curves.false_non_matches.errors(at),
              std::ranges::count_if(scores[1], std::not_fn(accepted)))
        << at;
  }
}

TEST(Calibration, EmbeddingCountsAreThoseOfEveryPair) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<std::vector<double>> vectors(70, std::vector<double>(7));
  std::vector<std::size_t> owners;
  std::string table;
  for (std::vector<double>& vector : vectors) {
    owners.push_back(random() % 3);
    table += fmt::format("\np{}", owners.back());
    for (std::size_t item = 0; item < vector.size(); ++item) {
      vector[item] = normal(random) + (item == owners.back() ? 3 : 0);
      table += fmt::format(",{}", vector[item]);
    }
  }
  const test::TempFolder folder;
  test::write_file(folder / "x.csv", table);
  for (const auto metric : {embedding::Metric::cosine, embedding::Metric::euclidean}) {
    const auto matches = [&](double score, double threshold) {
      return embedding::matches(metric, score, threshold);
    };
    test::for_each_isa([&] {
      const Report report = calibrate({folder / "x.csv"},
                                      {{"metric", std::string(name_of(metric))}, {"fmr", "0.05"}});
      expect_counts(
          report.curves, owners,
          [&](auto a, auto b) { return embedding::score(metric, vectors[a], vectors[b]); },
          matches);
      EXPECT_LE(report.point.false_matches.value, 0.05);
      EXPECT_LE(report.quantised->point.false_matches.value, 0.05);
      EXPECT_GT(std::max(report.curves.false_matches.value(report.point.threshold + 1),
                         report.quantised->curves.false_matches.value(report.point.threshold + 1)),
                0.05);
    });
  }
  const Report report = calibrate({folder / "x.csv"}, {{"scale", "4"}});
  const auto coarse = [&](std::size_t row) {
    SecretBuffer<double> rounded = embedding::normalised(vectors[row]);
    std::ranges::transform(rounded, rounded.begin(),
                           [](double x) { return std::nearbyint(4 * x); });
    return rounded;
  };
  expect_counts(
      report.quantised->curves, owners,
      [&](auto a, auto b) {
        const auto x = coarse(a);
        return std::inner_product(x.begin(), x.end(), coarse(b).begin(), 0.0) / 16;
      },
      std::greater_equal{});
}

double slow_distance(const iris::Template& a, const iris::Template& b, iris::Shape shape,
                     std::size_t min_bits) {
  std::vector<iris::Comparison> shifts;
  for (int shift = -2; shift <= 2; ++shift) {
    const iris::Template turned = iris::rotate(a, shape, shift);
    iris::Comparison& counts = shifts.emplace_back();
    for (std::size_t bit = 0; bit < shape.bits(); ++bit) {
      counts.overlap += turned.mask[bit] & b.mask[bit];
      counts.differing += turned.mask[bit] & b.mask[bit] & (turned.code[bit] ^ b.code[bit]);
    }
  }
  return iris::least_distance(shifts, min_bits).value_or(NAN);
}

// Tiny codes give scores that fall on thresholds, and the largest fills every counter.
TEST(Calibration, IrisCountsAreThoseOfEveryPair) {
  std::mt19937_64 random(2);
  for (const std::string name : {"3x5x1", "20x24x2", "16x1024x4"}) {
    const iris::Shape shape = iris::find_layout(name).shape;
    const bool largest = shape.bits() == 65536;
    std::vector<iris::Template> eyes(largest ? 5 : 40);
    std::vector<std::size_t> owners;
    std::string table = "id,code,mask\n";
    for (iris::Template& eye : eyes) {
      const std::size_t index = owners.size();
      owners.push_back(index % 2);
      std::string code;
      std::string mask;
      for (std::size_t bit = 0; bit < shape.bits(); ++bit) {
        eye.code.push_back((index < 3 ? index / 2 : random()) & 1);
        eye.mask.push_back(index < 4 || random() % 4 > 0 ? 1 : 0);
        code += static_cast<char>('0' + eye.code.back());
        mask += static_cast<char>('0' + eye.mask.back());
      }
      table += fmt::format("{},{},{}\n", owners.back(), code, mask);
    }
    const test::TempFolder folder;
    test::write_file(folder / "x.csv", table);
    const std::size_t min_bits = shape.bits() * 9 / 16;
    test::for_each_isa([&] {
      const Report report =
          calibrate({folder / "x.csv"},
                    {{"layout", name}, {"shifts", "2"}, {"min-bits", std::to_string(min_bits)}});
      expect_counts(
          report.curves, owners,
          [&](auto a, auto b) { return slow_distance(eyes[a], eyes[b], shape, min_bits); },
          std::less{});
      EXPECT_EQ(report.curves.unscored_pairs > 0, !largest);
    });
  }
}

// An impostor score is normal with variance 1, and some of that belongs to each of the two people
// and some to the pair of them, so the true false match rate is known.
class CrowdScorer final : public Scorer {
 public:
  static constexpr std::size_t people = 30;
  static constexpr std::size_t each = 5;

  explicit CrowdScorer(std::mt19937_64& random) : scores_(size() * size()) {
    std::normal_distribution<double> normal;
    std::vector<double> traits(people * people);
    std::ranges::generate(traits, [&] { return normal(random); });
    for (std::size_t a = 0; a < size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const std::size_t p = a / each;
        const std::size_t q = b / each;
        scores_[a * size() + b] = scores_[b * size() + a] =
            0.3 * (traits[p * people + p] + traits[q * people + q]) + 0.5 * traits[p * people + q] +
            std::sqrt(0.57) * normal(random);
      }
    }
  }

  std::size_t size() const override { return people * each; }
  ScoreKind kind() const override { return {"score", MatchRule::at_least, -3, 3}; }
  void score(Indices probes, Indices references, std::span<double> scores) const override {
    for (std::size_t index = 0; index < scores.size(); ++index) {
      scores[index] = scores_[probes[index / references.size()] * size() +
                              references[index % references.size()]];
    }
  }

 private:
  std::vector<double> scores_;
};

TEST(Calibration, IntervalsCoverTheTruthThoughPairsSharePeople) {
  std::vector<std::string> labels(CrowdScorer::people * CrowdScorer::each);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    labels[index] = std::to_string(index / CrowdScorer::each);
  }
  const double truth = std::erfc(2 / std::numbers::sqrt2) / 2;
  std::mt19937_64 random(3);
  int covered = 0;
  int covered_if_independent = 0;
  int threshold_covered = 0;
  double widths = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const Curves curves = score_all_pairs(CrowdScorer(random), People(labels));
    const Rate rate = curves.false_matches.rate(*curves.grid.find(2));
    const double naive =
        1.96 * std::sqrt(truth / static_cast<double>(curves.false_matches.pairs()));
    covered += rate.low <= truth && truth <= rate.high ? 1 : 0;
    covered_if_independent += std::abs(rate.value - truth) <= naive ? 1 : 0;
    widths += rate.high - rate.low;
    const ThresholdInterval interval = interval_for(curves, truth);
    threshold_covered +=
        interval.strict <= curves.grid.find(2) && curves.grid.find(2) <= interval.lenient ? 1 : 0;
  }
  EXPECT_GE(covered, 558);
  EXPECT_GE(threshold_covered, 558);
  EXPECT_LE(covered_if_independent, 360);
  EXPECT_LT(widths / 600, 2 * truth);
}

TEST(Calibration, StudentQuantilesAreThoseOfTheTables) {
  EXPECT_NEAR(student_quantile(1), 12.706, 1e-3);
  EXPECT_NEAR(student_quantile(4), 2.776, 1e-3);
  EXPECT_NEAR(student_quantile(49), 2.010, 1e-3);
}

TEST(Calibration, GalleryRatesCompound) {
  EXPECT_NEAR(false_positive_rate(0.5, 3), 0.875, 1e-15);
  EXPECT_NEAR(false_match_rate_for(0.875, 3), 0.5, 1e-15);
}

TEST(Calibration, RealFacesHaveThePublishedEqualErrorRates) {
  const auto labels = test::real_data("face-embeddings/labels.csv");
  if (!labels) {
    GTEST_SKIP() << "the real test data is absent";
  }
  for (const auto& [file, metric, rate, threshold] :
       {std::tuple("facenet512", "cosine", "0.39%", 0.506),
        {"dlib128", "euclidean", "0.33%", 0.544}}) {
    const Report report = calibrate({*test::real_data(fmt::format("face-embeddings/{}.npy", file))},
                                    {{"labels", *labels}, {"metric", metric}});
    EXPECT_EQ(percent(report.equal_error.rate.value), rate);
    EXPECT_NEAR(report.curves.grid.value(report.equal_error.threshold), threshold, 6e-4);
  }
}

}  // namespace
}  // namespace fetool::calibration
