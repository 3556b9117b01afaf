#pragma once

#include <optional>

#include "core/biometrics/calibration/pairs.hpp"

namespace fetool::calibration {

// Thresholds here are indices into the curves' grid.
struct OperatingPoint {
  std::size_t threshold;
  Rate false_matches;
  Rate false_non_matches;
};

OperatingPoint point_at(const Curves& curves, std::size_t threshold);

// Where the two rates are nearest, and their mean there. The interval runs from where the rates'
// lower bounds cross to where their upper bounds do.
struct EqualError {
  std::size_t threshold;
  Rate rate;
};

EqualError find_equal_error(const Curves& curves);

// The most lenient threshold whose measured false match rate is at most `target`.
std::size_t threshold_for(const Curves& curves, double target);

// The least false match rate that so many impostor pairs can show, which is 3 / pairs by the rule
// of three. For fewer than 3,000 it is 0.1% all the same, and no less than the strictest threshold
// gives.
double least_supported_rate(const Curves& curves);

// The threshold for that rate, and then as much stricter as turns away no more genuine pairs. Of a
// run of thresholds with the same errors, it is the middle one.
std::size_t strictest_supported(const Curves& curves);

// Where, at 95%, the threshold lies whose true rate is the target: Woodruff's interval, on a log
// scale. An end is missing if the data sets no limit on that side.
struct ThresholdInterval {
  std::optional<std::size_t> strict;
  std::optional<std::size_t> lenient;
};

ThresholdInterval interval_for(const Curves& curves, double target);

// The chance that a stranger matches someone in a gallery, if its members match independently,
// and the inverse.
double false_positive_rate(double false_match_rate, std::uint64_t gallery_size);
double false_match_rate_for(double false_positive_rate, std::uint64_t gallery_size);

}  // namespace fetool::calibration
