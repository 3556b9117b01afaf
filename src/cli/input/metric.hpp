#pragma once

#include "cli/input/options.hpp"
#include "core/biometrics/embedding.hpp"

namespace fetool::input {

// --metric, which is cosine by default.
inline embedding::Metric chosen_metric(const Options& options) {
  return options.choice("metric", {"cosine", "euclidean"}) == "euclidean"
             ? embedding::Metric::euclidean
             : embedding::Metric::cosine;
}

}  // namespace fetool::input
