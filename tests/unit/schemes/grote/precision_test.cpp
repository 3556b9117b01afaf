#include <iostream>

#include "schemes/grote/site.hpp"
#include "support/chebyshev.hpp"
#include "support/support.hpp"

namespace fetool::grote::test {
namespace {

// Decrypts what each stage makes, and compares it with plain arithmetic on the templates.
class Gauge {
 public:
  Gauge(const Site& site, const Vector& probe) : site_(site), parameters_(site.scheme.parameters) {
    if (exact()) {
      step_ = ckks::fit_step(exact_shape(parameters_), exact_terms).series;
    }
    for (const Vector& enrolled : site.templates) {
      scores_.push_back(inner(enrolled, probe));
    }
    pools_.resize(layout().slots);
    for (std::size_t position = 0; position < parameters_.grid; ++position) {
      const double value = tested(position);
      const std::size_t own_row = position / parameters_.columns();
      pools_[layout().row_slot(own_row)] += value;
      pools_[layout().column_slot(position % parameters_.columns())] += value;
      for (std::size_t row = 0; !exact() && row < parameters_.rows(); ++row) {
        pools_[layout().rest_slot(row)] += row == own_row ? 0 : value;
      }
    }
  }

  void operator()(Stage stage, const Sheets& made) {
    for (std::size_t index = 0; index < made.size(); ++index) {
      if (made[index]) {
        const ckks::Slots slots = ckks::decrypt(site_.scheme.context, site_.key, *made[index]);
        const bool by_block = stage == Stage::similarity;
        const std::size_t first =
            by_block ? blocks_seen_++ * layout().block_size : index * layout().sheet_size;
        for (std::size_t slot = 0; slot < (by_block ? layout().block_size : slots.size()); ++slot) {
          worst[stage] = std::max(worst[stage], error(stage, first + slot, slots[slot].real()));
        }
      }
    }
  }

  std::map<Stage, double> worst;

 private:
  bool exact() const { return parameters_.pooling == Pooling::exact; }
  const Layout& layout() const { return site_.scheme.layout; }

  double merged(std::size_t position) const {
    const bool live = position < scores_.size();
    if (exact()) {
      return (live ? scores_[position] : -1) * domain_factor(parameters_);
    }
    return live ? (scores_[position] + parameters_.power().shift) * parameters_.power().factor : 0;
  }
  double tested(std::size_t position) const {
    return exact() ? series_at(step_, merged(position))
                   : std::pow(merged(position), static_cast<double>(parameters_.alpha));
  }
  // Powers are measured against their own size, or that of the threshold's if it is larger.
  double error(Stage stage, std::size_t at, double value) const {
    const double limit = exact() ? 0 : parameters_.power()(parameters_.threshold);
    const auto against = [&](double expected) {
      return std::abs(value - expected) / (exact() ? 1 : std::max(limit, expected));
    };
    if (stage == Stage::similarity) {
      return std::abs(value - (at < scores_.size() ? scores_[at] : 0));
    }
    if (stage == Stage::merge) {
      return std::abs(value - merged(at));
    }
    if (stage == Stage::pooling) {
      return against(pools_[at]);
    }
    if (stage == Stage::power || exact()) {
      return against(tested(at));
    }
    const bool clear = pools_[at] < limit / 3 || pools_[at] > limit * 3;
    return clear ? std::abs(value - (pools_[at] > limit ? 1 : 0)) : 0;
  }

  const Site& site_;
  const Parameters& parameters_;
  std::vector<double> step_;
  Vector scores_;
  Vector pools_;
  std::size_t blocks_seen_ = 0;
};

// The hit is at the edge of the band, where the step is still steep and magnifies its noise.
std::map<Stage, double> exact_bounds() {
  return {{Stage::similarity, 0x1p-10},
          {Stage::merge, 0x1p-10},
          {Stage::comparison, 0x1p-8},
          {Stage::pooling, 0x1p-7}};
}

std::map<Stage, double> power_bounds() {
  return {{Stage::similarity, 0x1p-9},
          {Stage::merge, 0x1p-9},
          {Stage::power, 0x1p-5},
          {Stage::pooling, 0x1p-3},
          {Stage::comparison, 0x1p-3}};
}

// One hit in the last position, and scores all over the rest of the range below the band.
void expect_precision(const Task& task, std::size_t count, const std::map<Stage, double>& bounds) {
  Site site(task);
  const Band band = site.scheme.parameters.band;
  const Vector probe = site.random_vector();
  std::vector<Vector> templates;
  for (std::size_t i = 1; i < count; ++i) {
    const double share = static_cast<double>(i * 7919 % count) / static_cast<double>(count);
    templates.push_back(site.scoring(-1 + (1 + band.low) * share, probe));
  }
  templates.push_back(site.scoring(band.high, probe));
  site.enrol(templates);
  Gauge gauge(site, probe);
  EXPECT_EQ(site.search(probe, std::ref(gauge)), (Decision{Outcome::match, count - 1}));
  EXPECT_EQ(gauge.worst.size(), bounds.size());
  for (const auto& [stage, bound] : bounds) {
    const char* name = std::array{"similarity", "merge", "power", "pooling", "comparison"}.at(
        static_cast<std::size_t>(stage));
    std::cout << name << ": worst error 2^" << std::log2(gauge.worst[stage]) << "\n";
    EXPECT_LT(gauge.worst[stage], bound) << name;
  }
}

TEST(GrotePrecision, OfExactPoolingOverSeveralCiphertexts) {
  expect_precision({15, 0.6, 32768, Pooling::exact}, 17000, exact_bounds());
}

TEST(GrotePrecision, OfPowerPoolingOverSeveralCiphertexts) {
  expect_precision({8, 0.6, 32768, Pooling::power}, 17000, power_bounds());
}

// The longest templates in the smallest blocks take the most rotations.
TEST(GrotePrecision, WithTheMostGiantSteps) {
  expect_precision({most_length, 0.6, 1, Pooling::exact}, 40, exact_bounds());
  expect_precision({most_length, 0.6, 1, Pooling::power}, 40, power_bounds());
}

// A sparse vector has all its weight on a few slots, and so on the noise of those alone.
TEST(GrotePrecision, OfBinarySparseAndIntegerVectors) {
  Site site({512, 0.6, 1024, Pooling::exact});
  std::vector<Vector> templates;
  for (std::size_t row = 0; row < 1024; ++row) {
    Vector values = site.random_vector();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double bit = values[i] > 0 ? 1 : 0;
      values[i] = std::array{2 * bit - 1, bit, i == row / 2 ? 1.0 : 0.0,
                             std::round(900 * values[i])}[row % 4];
    }
    templates.push_back(unit(values));
  }
  site.enrol(templates);
  for (const std::size_t row : {0, 2}) {
    Gauge gauge(site, templates[row]);
    EXPECT_EQ(site.search(templates[row], std::ref(gauge)), (Decision{Outcome::match, row}));
    std::cout << "worst error of a score: 2^" << std::log2(gauge.worst[Stage::merge]) << "\n";
    EXPECT_LT(gauge.worst[Stage::merge], 0x1p-10);
  }
}

}  // namespace
}  // namespace fetool::grote::test
