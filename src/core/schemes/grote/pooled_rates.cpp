#include "core/schemes/grote/pooled_rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/schemes/grote/parameters.hpp"

namespace fetool::grote {
namespace {

constexpr std::size_t largest_group = 512;

// The distribution of a sum of powers, over the logarithm of its alpha-th root. A value between
// two bins is shared between them.
class SumDistribution {
 public:
  SumDistribution(const ScoreShares& scores, const Power& power) : power_(power) {
    for (const auto& [score, share] : scores) {
      add(place_of(std::log(std::abs(score + power.shift) * power.factor)), share);
    }
  }

  // Of the sum of two independent sums.
  SumDistribution operator+(const SumDistribution& other) const {
    std::vector<double> lift(bins);
    const double step = alpha() * width;
    for (std::size_t gap = 0; gap < bins; ++gap) {
      lift[gap] = std::log1p(std::exp(-step * static_cast<double>(gap))) / step;
    }
    SumDistribution sum({}, power_);
    const std::vector<std::size_t> theirs = other.occupied();
    for (const std::size_t i : occupied()) {
      for (const std::size_t j : theirs) {
        const auto [low, high] = std::minmax(i, j);
        sum.add(static_cast<double>(high) + lift[high - low], shares_[i] * other.shares_[j]);
      }
    }
    return sum;
  }

  // The chance of staying below each of these sums.
  std::vector<double> below(const std::vector<double>& sums) const {
    std::vector<double> before(bins);
    std::exclusive_scan(shares_.begin(), shares_.end(), before.begin(), 0.0);
    std::vector<double> chances;
    for (const double sum : sums) {
      const double place = place_of(std::log(std::max(sum, 0.0)) / alpha()) + 0.5;
      const auto bin = static_cast<std::size_t>(place);
      chances.push_back(sum <= 0 ? 0 : before[bin] + shares_[bin] * (place - std::floor(place)));
    }
    return chances;
  }

  // The lone score whose power the sum passes with this chance.
  double score_passed(double chance) const {
    std::size_t bin = bins - 1;
    for (; bin > 0 && shares_[bin] <= chance; --bin) {
      chance -= shares_[bin];
    }
    const double inside = bin > 0 ? 0.5 - chance / shares_[bin] : 0;
    return std::exp(least + width * (static_cast<double>(bin) + inside)) / power_.factor -
           power_.shift;
  }

 private:
  static constexpr double least = -2;
  static constexpr double width = 0.001;
  static constexpr std::size_t bins = 5500;

  double alpha() const { return static_cast<double>(power_.alpha); }
  static double place_of(double logarithm) {
    return std::clamp((logarithm - least) / width, 0.0, bins - 2.0);
  }
  void add(double place, double share) {
    const auto bin = std::min(static_cast<std::size_t>(place), bins - 2);
    const double upper = place - static_cast<double>(bin);
    shares_[bin] += share * (1 - upper);
    shares_[bin + 1] += share * upper;
  }
  std::vector<std::size_t> occupied() const {
    std::vector<std::size_t> found;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (shares_[bin] > 1e-13) {
        found.push_back(bin);
      }
    }
    return found;
  }

  Power power_;
  std::vector<double> shares_ = std::vector<double>(bins);
};

double share_below(const ScoreShares& scores, double threshold) {
  double total = 0;
  for (const auto& [score, share] : scores) {
    total += score < threshold ? share : 0;
  }
  return total;
}

std::optional<std::size_t> alpha_of_setup(double threshold, std::size_t grid) {
  try {
    const Parameters parameters = derive_parameters({most_length, threshold, grid, Pooling::power});
    return parameters.grid == grid ? std::optional(parameters.alpha) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void measure(PooledRate& rate, const ScoreShares& genuine, const ScoreShares& impostor,
             double threshold) {
  const double rejected = std::min(1.0, share_below(impostor, threshold));
  const auto size = static_cast<double>(rate.group_size);
  std::vector<double> dark;
  if (rate.alpha == 0) {
    for (const ScoreShare& entry : genuine) {
      dark.push_back(entry.score < threshold ? std::pow(rejected, size - 1) : 0);
    }
  } else {
    const Power power =
        power_for(rate.alpha, power_band(threshold, rate.alpha, rate.group_size * rate.group_size));
    SumDistribution others(impostor, power);
    SumDistribution whole = others + others;
    for (std::size_t members = 2; members < rate.group_size; members *= 2) {
      others = others + whole;
      whole = whole + whole;
    }
    // Where no stranger passes the threshold, the data cannot tell how much higher it could be.
    const double alarms = std::max(1 - std::pow(rejected, size), 1e-9);
    rate.threshold = whole.score_passed(alarms);
    std::vector<double> room;
    for (const ScoreShare& entry : genuine) {
      room.push_back(power(rate.threshold) - power(entry.score));
    }
    dark = others.below(room);
  }
  for (std::size_t i = 0; i < genuine.size(); ++i) {
    rate.pool_misses += genuine[i].share * dark[i];
    rate.grid_misses += genuine[i].share * dark[i] * (2 - dark[i]);
  }
}

}  // namespace

std::vector<PooledRate> pooled_rates(const ScoreShares& genuine, const ScoreShares& impostor,
                                     double threshold) {
  std::vector<PooledRate> rates;
  for (std::size_t size = 2; size <= largest_group; size *= 2) {
    for (const std::size_t alpha : {0, 2, 4, 8, 16, 32}) {
      rates.push_back({alpha, size, threshold, 0, 0});
    }
    if (const auto alpha = alpha_of_setup(threshold, size * size)) {
      rates.push_back({*alpha, size, threshold, 0, 0, true});
    }
  }
  parallel_for(rates.size(), [&](std::size_t index, std::size_t /*worker*/) {
    measure(rates[index], genuine, impostor, threshold);
  });
  return rates;
}

}  // namespace fetool::grote
