#include "core/biometrics/calibration/threshold_grid.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace fetool::calibration {

ThresholdGrid::ThresholdGrid(const ScoreKind& kind)
    : sign_(kind.rule == MatchRule::at_least ? -1 : 1), strict_(kind.rule == MatchRule::below) {
  // Between 5,000 and 50,000 steps. Powers of ten up to 10^22 are exact doubles.
  decimals_ = static_cast<int>(
      std::clamp(std::floor(std::log10(50'000 / (kind.most - kind.least))), -22.0, 22.0));
  steps_per_unit_ = std::pow(10, decimals_);
  const double power = std::pow(10, std::abs(decimals_));
  const auto [low, high] = std::minmax({sign_ * kind.least, sign_ * kind.most});
  for (auto step = std::llround(std::floor(low * steps_per_unit_));
       step <= std::llround(std::ceil(high * steps_per_unit_)); ++step) {
    const auto steps = static_cast<double>(step);
    limits_.push_back(decimals_ >= 0 ? steps / power : steps * power);
  }
}

std::string ThresholdGrid::text(std::size_t index) const {
  return fmt::format("{:.{}f}", value(index), std::max(decimals_, 0));
}

std::optional<std::size_t> ThresholdGrid::find(double threshold) const {
  const auto found = std::ranges::find(limits_, sign_ * threshold);
  return found == limits_.end() ? std::nullopt
                                : std::optional<std::size_t>(found - limits_.begin());
}

std::size_t ThresholdGrid::first_match(double score) const {
  const double distance = sign_ * score;
  if (!(distance <= limits_.back())) {
    return size();
  }
  // The estimate is nearly always right, and never too high; the comparison settles the rest.
  auto index = static_cast<std::size_t>(
      std::max(0.0, (distance - limits_.front()) * steps_per_unit_ + 0.999));
  while (index < size() && (strict_ ? distance >= limits_[index] : distance > limits_[index])) {
    ++index;
  }
  return index;
}

}  // namespace fetool::calibration
