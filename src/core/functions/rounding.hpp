#pragma once

#include "core/functions/shape.hpp"

namespace fetool::functions {

// How a setup rounds, in the user's own units.
struct Rounding {
  double weight_step;
  double value_step;   // 1 where values must be whole numbers.
  bool rounds_values;  // Or else they must be.
  double value_bound;
  bool quadratic;
};

// The most that a result can differ from that of the numbers as the user wrote them.
struct RoundingError {
  double from_weights = 0;
  double from_values = 0;

  double total() const { return from_weights + from_values; }
};

// For one row, as written and as rounded. It is bad input if rounding spoils the row:
// - it moves the weights by more than 1% of their absolute sum;
// - weights that move by over a tenth of themselves can change a result by more than half a step in
//   every value can, for a small weight may well stand beside the largest values; or
// - weights that vanish can change a result by over a step of the values, and make up over a tenth
//   of the row's move. In a long row they are otherwise no worse off than their neighbours.
RoundingError check_rounding(const Rounding& rounding, std::span<const double> weights,
                             Units units);

}  // namespace fetool::functions
