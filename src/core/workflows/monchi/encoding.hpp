#pragma once

#include <span>

#include "core/biometrics/embedding.hpp"

namespace fetool::monchi {

// Encoded vectors, end to end.
using Rows = SecretBuffer<std::int32_t>;

// Turns "this probe matches this template" into "an inner product plus offset() is not negative".
// For Euclidean distance the vectors are (2x, -1, -|x|^2) and (y, |y|^2, 1).
struct Encoding {
  std::size_t length;
  embedding::Metric metric;
  double threshold;
  double max_norm;  // 1 for cosine.
  double scale;     // What a length of 1 becomes before rounding.

  bool is_cosine() const { return metric == embedding::Metric::cosine; }
  std::size_t encoded_length() const { return is_cosine() ? length : length + 2; }
  embedding::Quantiser quantiser() const { return {metric, scale * max_norm, max_norm}; }

  std::int64_t offset() const;
  // Of a signed number that holds every inner product plus the offset, with one to spare each way.
  unsigned score_bits() const;

  // A vector that is not admitted is bad input. They need score_bits() to be below 32.
  void append_template(Rows& rows, std::span<const double> values) const;
  void append_probe(Rows& rows, std::span<const double> values) const;
};

}  // namespace fetool::monchi
