#include "core/biometrics/calibration/operating_point.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace fetool::calibration {

OperatingPoint point_at(const Curves& curves, std::size_t threshold) {
  return {threshold, curves.false_matches.rate(threshold),
          curves.false_non_matches.rate(threshold)};
}

EqualError find_equal_error(const Curves& curves) {
  const ErrorCurve& accepts = curves.false_matches;
  const ErrorCurve& rejects = curves.false_non_matches;
  const auto gap = [&](std::size_t at) { return std::abs(accepts.value(at) - rejects.value(at)); };
  const auto same_errors = [&](std::size_t a, std::size_t b) {
    return accepts.errors(a) == accepts.errors(b) && rejects.errors(a) == rejects.errors(b);
  };
  std::size_t first = 0;
  std::size_t last = 0;
  double low = 1;
  double high = 1;
  for (std::size_t at = 0; at < curves.grid.size(); ++at) {
    first = gap(at) < gap(first) ? at : first;
    last = same_errors(at, first) ? at : last;
    if (at == 0 || !same_errors(at, at - 1)) {
      const OperatingPoint point = point_at(curves, at);
      low = std::min(low, std::max(point.false_matches.low, point.false_non_matches.low));
      high = std::min(high, std::max(point.false_matches.high, point.false_non_matches.high));
    }
  }
  // Where a run of thresholds is equally good, as between classes that do not overlap, its middle.
  const double value = (accepts.value(first) + rejects.value(first)) / 2;
  return {(first + last) / 2, {0, value, std::min(low, value), std::max(high, value)}};
}

std::size_t threshold_for(const Curves& curves, double target) {
  if (curves.false_matches.value(0) > target) {
    throw bad_input("even the threshold {} has a false match rate of {:.3g}, above the target",
                    curves.grid.text(0), curves.false_matches.value(0))
        .with_hint("look for one template under two labels");
  }
  std::size_t threshold = 0;
  while (threshold + 1 < curves.grid.size() &&
         curves.false_matches.value(threshold + 1) <= target) {
    ++threshold;
  }
  return threshold;
}

double least_supported_rate(const Curves& curves) {
  const ErrorCurve& curve = curves.false_matches;
  return std::max(std::min(3 / static_cast<double>(curve.pairs()), 1e-3), curve.value(0));
}

std::size_t strictest_supported(const Curves& curves) {
  std::size_t last = threshold_for(curves, least_supported_rate(curves));
  std::size_t first = last;
  while (first > 0 &&
         curves.false_non_matches.errors(first - 1) == curves.false_non_matches.errors(last)) {
    --first;
  }
  while (curves.false_matches.errors(last) > curves.false_matches.errors(first)) {
    --last;
  }
  return (first + last) / 2;
}

ThresholdInterval interval_for(const Curves& curves, double target) {
  const ErrorCurve& curve = curves.false_matches;
  const std::size_t chosen = threshold_for(curves, target);
  const Rate rate = curve.rate(chosen);
  // If the true rate may be k times the measured one, the true threshold may be where the measured
  // rate is a k-th of the target.
  const double strict = target * rate.value / rate.high;
  ThresholdInterval interval;
  if (strict * static_cast<double>(curve.pairs()) >= 1 && strict >= curve.value(0)) {
    interval.strict = threshold_for(curves, strict);
  }
  if (target * rate.value < rate.low) {
    interval.lenient =
        std::min(threshold_for(curves, target * rate.value / rate.low) + 1, curves.grid.size() - 1);
  }
  return interval;
}

double false_positive_rate(double false_match_rate, std::uint64_t gallery_size) {
  return -std::expm1(static_cast<double>(gallery_size) * std::log1p(-false_match_rate));
}

double false_match_rate_for(double false_positive_rate, std::uint64_t gallery_size) {
  return -std::expm1(std::log1p(-false_positive_rate) / static_cast<double>(gallery_size));
}

}  // namespace fetool::calibration
