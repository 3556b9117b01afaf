#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/biometrics/calibration/scorer.hpp"

namespace fetool::calibration {

// The thresholds that are tried: short decimals, evenly spaced, from the strictest to the most
// lenient. Each is the very double that its text parses to, so counts at it are exact.
class ThresholdGrid {
 public:
  explicit ThresholdGrid(const ScoreKind& kind);

  std::size_t size() const { return limits_.size(); }
  double value(std::size_t index) const { return sign_ * limits_[index] + 0.0; }
  std::string text(std::size_t index) const;
  std::optional<std::size_t> find(double threshold) const;

  // The strictest threshold at which `score` is a match; size() if there is none.
  std::size_t first_match(double score) const;

 private:
  double sign_;  // Turns a similarity into a distance.
  bool strict_;
  int decimals_;
  double steps_per_unit_;
  std::vector<double> limits_;  // Times the sign, and so ascending.
};

}  // namespace fetool::calibration
