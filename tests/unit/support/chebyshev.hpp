#pragma once

#include <span>
#include <utility>

namespace fetool {

// The sum of series[k] T_k(x), in the clear, by the recurrence T_(k + 1) = 2x T_k - T_(k - 1).
inline double series_at(std::span<const double> series, double x) {
  double sum = 0;
  double current = 1;
  double before = x;  // T_(-1) is T_1.
  for (const double weight : series) {
    sum += weight * current;
    before = std::exchange(current, 2 * x * current - before);
  }
  return sum;
}

}  // namespace fetool
