#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Polynomials that stand in for a comparison. Everything here is public.
namespace fetool::ckks {

// Within `low_error` of 0 on [-1, low], and within `high_error` of 1 on [high, 1].
struct StepShape {
  double low;
  double high;
  double low_error;
  double high_error;
};

// A polynomial that was fitted to a shape.
struct Step {
  std::vector<double> series;  // Of Chebyshev polynomials.
  // The worst error of the series, as a share of what the shape allows. Above 1, it fails.
  double excess;
};

// The minimax polynomial of this many terms, by the exchange algorithm of Remez.
Step fit_step(const StepShape& shape, std::size_t terms);

}  // namespace fetool::ckks
