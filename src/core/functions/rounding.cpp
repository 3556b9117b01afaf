#include "core/functions/rounding.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace fetool::functions {
namespace {

constexpr double most_moved = 0.01;
constexpr double spoilt_share = 0.1;
// A weight that is a whole number of steps still differs by this share of itself, in doubles.
constexpr double arithmetic_noise = 0x1p-50;

}  // namespace

RoundingError check_rounding(const Rounding& rounding, std::span<const double> weights,
                             Units units) {
  // What a weight multiplies: at most `term`, and off by at most `term_error`.
  const double bound = rounding.value_bound;
  const double half_step = rounding.value_step / 2;
  const double term = rounding.quadratic ? bound * bound : bound;
  const double term_error = rounding.quadratic ? half_step * (2 * bound + half_step) : half_step;

  double written = 0;
  double kept = 0;
  double moved = 0;
  double spoilt = 0;
  double vanished = 0;
  double worst = 0;
  std::size_t worst_index = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double size = std::abs(weights[i]);
    const double rounded = static_cast<double>(units[i]) * rounding.weight_step;
    const double change = std::abs(rounded - weights[i]);
    written += size;
    kept += std::abs(rounded);
    moved += change > arithmetic_noise * size ? change : 0;
    vanished += units[i] == 0 ? size : 0;
    if (change > spoilt_share * size) {
      spoilt += change;
      worst_index = change > worst ? i : worst_index;
      worst = std::max(worst, change);
    }
  }
  if (moved > most_moved * written) {
    throw bad_input("rounding to steps of {:g} would move these weights by {:.3g}%",
                    rounding.weight_step, 100 * moved / written);
  }
  if (spoilt * term > written * term_error ||
      (vanished * term > rounding.value_step && vanished > spoilt_share * moved)) {
    throw bad_input(
        "rounding to steps of {:g} would turn weight {} from {:g} into {:g}, and a result could be "
        "off by {:.3g}",
        rounding.weight_step, worst_index + 1, weights[worst_index],
        static_cast<double>(units[worst_index]) * rounding.weight_step, moved * term);
  }
  return {moved * term, rounding.rounds_values ? kept * term_error : 0};
}

}  // namespace fetool::functions
