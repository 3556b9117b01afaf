#pragma once

#include "cli/input/options.hpp"
#include "core/biometrics/embedding.hpp"

namespace fetool::input {

// --metric, which is cosine by default.
inline embedding::Metric chosen_metric(const Options& options) {
  return embedding::metric_called(
      options.choice("metric", {"cosine", "euclidean", "hamming"}).value_or("cosine"));
}

}  // namespace fetool::input
