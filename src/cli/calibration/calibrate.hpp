#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/input/options.hpp"
#include "core/biometrics/calibration/operating_point.hpp"

namespace fetool::calibration {

// Every option that `calibrate` reads.
OptionSpecs calibration_options();

// The templates as the encrypted matcher rounds them.
struct Quantised {
  embedding::Quantiser quantiser;
  Curves curves;
  EqualError equal_error;
  OperatingPoint point;  // At the report's threshold.
};

struct Report {
  std::size_t templates;
  std::size_t people;
  Curves curves;
  EqualError equal_error;
  // At the most lenient threshold that meets the target both as it is and quantised. With no
  // target, at --threshold or else at the strictest that the data supports.
  OperatingPoint point;
  bool is_strictest = false;
  std::optional<double> target;  // A false match rate, even if --fpir set it.
  ThresholdInterval interval;
  std::optional<std::uint64_t> gallery_size;
  std::optional<Quantised> quantised;
};

// Reads labelled templates, and scores every pair.
Report calibrate(std::vector<std::string> paths, const Options& options);

// The DET curve and the histograms of both classes of scores, as an SVG document.
std::string plot(const Report& report);

// "0.39%", with two or three digits that count.
std::string percent(double rate);

}  // namespace fetool::calibration
