#include "core/biometrics/calibration/error_curve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

namespace fetool::calibration {
namespace {

// Fewer errors than this cannot show how they cluster.
constexpr std::uint64_t few_errors = 30;

// Turns counts of first matches into counts of errors, and gives the number of pairs.
std::uint64_t accumulate_errors(bool genuine, ErrorCurve::Counts& counts) {
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const std::uint64_t pairs = counts.back();
  counts.pop_back();
  if (genuine) {
    std::ranges::transform(counts, counts.begin(), [&](auto matches) { return pairs - matches; });
  }
  return pairs;
}

double share(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

double student_quantile(std::size_t degrees) {
  // With t = sqrt(degrees) tan(angle), the density of the angle is cos^(degrees - 1).
  constexpr int steps = 20'000;
  constexpr double step = std::numbers::pi / 2 / steps;
  std::vector<double> areas{0};
  for (int index = 0; index < steps; ++index) {
    areas.push_back(areas.back() + std::pow(std::cos((index + 0.5) * step), degrees - 1));
  }
  const double wanted = 0.95 * areas.back();
  const auto above = std::ranges::lower_bound(areas, wanted);
  const double angle =
      (static_cast<double>(above - areas.begin()) - (*above - wanted) / (*above - above[-1])) *
      step;
  return std::sqrt(degrees) * std::tan(angle);
}

ErrorCurve::ErrorCurve(bool genuine, Counts all, std::vector<Counts> by_group)
    : genuine_(genuine), errors_(std::move(all)) {
  pairs_ = accumulate_errors(genuine, errors_);
  for (Counts& counts : by_group) {
    const std::uint64_t pairs = accumulate_errors(genuine, counts);
    if (pairs > 0) {
      groups_.push_back({pairs, std::move(counts)});
    }
  }
  if (std::ranges::all_of(groups_, [&](const Group& group) { return group.pairs < pairs_; })) {
    quantile_ = student_quantile(groups_.size() - 1);
  }
}

double ErrorCurve::value(std::size_t threshold) const {
  return share(errors_[threshold], pairs_);
}

double ErrorCurve::design_effect(std::size_t threshold) const {
  const double rate = value(threshold);
  const auto count = static_cast<double>(groups_.size());
  if (rate == 0 || rate == 1) {
    // Nothing varies, so each group counts as a single trial.
    return static_cast<double>(pairs_) / count;
  }
  double squares = 0;
  for (const Group& group : groups_) {
    const double without =
        share(errors_[threshold] - group.errors[threshold], pairs_ - group.pairs);
    squares += (without - rate) * (without - rate);
  }
  const double variance = squares * (count - 1) / count;
  return std::max(1.0, variance * static_cast<double>(pairs_) / (rate * (1 - rate)));
}

double ErrorCurve::design_effect_at(std::uint64_t errors) const {
  const auto enough = [&](std::uint64_t count) { return count >= std::min(errors, pairs_ / 2); };
  // Errors rise with the threshold's index among impostors, and fall among genuine pairs.
  const auto index =
      genuine_ ? std::ranges::partition_point(errors_, enough) - errors_.begin() - 1
               : std::ranges::partition_point(errors_, std::not_fn(enough)) - errors_.begin();
  return design_effect(std::clamp<std::ptrdiff_t>(index, 0, std::ssize(errors_) - 1));
}

Rate ErrorCurve::rate(std::size_t threshold) const {
  Rate rate{errors_[threshold], value(threshold)};
  if (quantile_ == 0) {
    return rate;
  }
  const auto pairs = static_cast<double>(pairs_);
  const auto bound = [&](double effect, double side) {
    const double weight = quantile_ * quantile_ * effect / pairs;
    const double reach = std::sqrt(weight * (rate.value * (1 - rate.value) + weight / 4));
    return std::clamp((rate.value + weight / 2 + side * reach) / (1 + weight), 0.0, 1.0);
  };
  double effect = rate.errors == 0 ? 1 : design_effect(threshold);
  if (rate.errors < few_errors) {
    effect = std::max(effect, design_effect_at(few_errors));
  }
  rate.low = rate.errors == 0 ? 0 : bound(effect, -1);
  // A sample that lacks the hard people shows both too few errors and too little clustering. So
  // the upper bound takes the clustering that is seen where the rate really is that high.
  const auto errors_at_bound = static_cast<std::uint64_t>(bound(effect, 1) * pairs);
  rate.high = bound(std::max(effect, design_effect_at(errors_at_bound)), 1);
  return rate;
}

}  // namespace fetool::calibration
