#pragma once

#include <span>

#include "core/biometrics/quantiser.hpp"

namespace fetool::monchi {

// Encoded vectors, end to end.
using Rows = SecretBuffer<std::int32_t>;

// Turns "this probe matches this template" into "an inner product plus offset() is not negative".
// For Euclidean distance the vectors are (2x, -1, -|x|^2) and (y, |y|^2, 1).
struct Encoding : embedding::Quantiser {
  std::size_t encoded_length() const { return is_euclidean() ? length + 2 : length; }

  // A vector that is not admitted is bad input. They need score_bits() to be below 32.
  void append_template(Rows& rows, std::span<const double> values) const;
  void append_probe(Rows& rows, std::span<const double> values) const;
};

}  // namespace fetool::monchi
