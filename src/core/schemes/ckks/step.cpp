// The exchange runs on a grid, in barycentric form, as in Parks and McClellan's filter design.
#include "core/schemes/ckks/step.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

namespace fetool::ckks {
namespace {

// Between grid points the error can pass the worst on the grid, by less than this factor.
constexpr double grid_slack = 1.05;
constexpr std::size_t points_per_term = 12;
constexpr int most_exchanges = 60;

struct GridPoint {
  double x;
  double target;
  double tolerance;
};

// Evenly spaced in angle, and closer next to the gap, where the ripples crowd.
std::vector<GridPoint> make_grid(const StepShape& shape, std::size_t terms) {
  std::vector<GridPoint> grid;
  const auto add_side = [&](double edge, double end, double target, double tolerance) {
    const double spacing = std::numbers::pi / static_cast<double>(terms * points_per_term);
    const double from = std::acos(edge);
    const double span = std::acos(end) - from;
    const double count = std::ceil(std::abs(span) / spacing) + 2 * points_per_term;
    const double bend = (std::acos(shape.low) - std::acos(shape.high)) / 2;
    const double reach = std::sqrt(span * span + 2 * bend * std::abs(span));
    for (int i = 0; i <= count; ++i) {
      const double distance = std::hypot(bend, reach * i / count) - bend;
      grid.push_back({std::cos(from + std::copysign(distance, span)), target, tolerance});
    }
  };
  add_side(shape.low, -1, 0, shape.low_error);
  std::ranges::reverse(grid);
  add_side(shape.high, 1, 1, shape.high_error);
  return grid;
}

// The polynomial whose weighted error is equal, and of alternating sign, at the reference points.
// With weights w_i = 1 / prod (x_i - x_j), values at terms + 1 points lie on a polynomial of
// `terms` terms just if the sum of w_i times them is 0. The w_i alternate in sign, so that fixes
// the error.
class LevelledPolynomial {
 public:
  LevelledPolynomial(const std::vector<GridPoint>& grid,
                     const std::vector<std::size_t>& reference) {
    double numerator = 0;
    double denominator = 0;
    // Factor by factor, so that no multiplication waits for the one before it.
    std::vector<double> products(reference.size(), 1);
    for (const std::size_t j : reference) {
      for (std::size_t k = 0; k < reference.size(); ++k) {
        products[k] *= reference[k] == j ? 1 : 2 * (grid[reference[k]].x - grid[j].x);
      }
    }
    for (std::size_t k = 0; k < reference.size(); ++k) {
      const std::size_t i = reference[k];
      const double product = products[k];
      nodes_.push_back({grid[i].x, 1 / product, 0});
      numerator += grid[i].target / product;
      denominator += grid[i].tolerance / std::abs(product);
    }
    level_ = numerator / denominator;
    for (std::size_t k = 0; k < reference.size(); ++k) {
      const GridPoint& point = grid[reference[k]];
      nodes_[k].value = point.target - level_ * std::copysign(point.tolerance, nodes_[k].weight);
    }
  }

  double level() const { return std::abs(level_); }

  // The barycentric sums of w v / (x - x_i) and of w / (x - x_i), each over a common denominator
  // that cancels. That takes no division, and holds at the nodes too.
  std::vector<double> at(const std::vector<double>& xs) const {
    std::vector<double> numerators(xs.size(), 0);
    std::vector<double> denominators(xs.size(), 0);
    std::vector<double> products(xs.size(), 1);
    const std::size_t count = xs.size();
    // Many sweeps over the nodes, since a long run of near or of far ones could leave a double's
    // range.
    constexpr std::size_t sweeps = 16;
    for (std::size_t k = 0, sweep = 0, done = 0; done < nodes_.size(); ++done) {
      const Node node = nodes_[k];
      k = k + sweeps < nodes_.size() ? k + sweeps : ++sweep;
      const double weighted = node.weight * node.value;
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) {
        const double distance = 2 * (xs[i] - node.x);
        numerators[i] = numerators[i] * distance + weighted * products[i];
        denominators[i] = denominators[i] * distance + node.weight * products[i];
        products[i] *= distance;
      }
    }
    std::ranges::transform(numerators, denominators, numerators.begin(), std::divides());
    return numerators;
  }

 private:
  struct Node {
    double x;
    double weight;
    double value;
  };
  std::vector<Node> nodes_;
  double level_;
};

// The peak of each run of errors of one sign, less the smallest while there are too many.
std::vector<std::size_t> alternating_peaks(const std::vector<double>& errors, std::size_t count) {
  const auto smaller = [&](std::size_t a, std::size_t b) {
    return std::abs(errors[a]) < std::abs(errors[b]);
  };
  std::vector<std::size_t> peaks{0};
  for (std::size_t i = 1; i < errors.size(); ++i) {
    if (std::signbit(errors[i]) != std::signbit(errors[peaks.back()])) {
      peaks.push_back(i);
    } else if (smaller(peaks.back(), i)) {
      peaks.back() = i;
    }
  }
  while (peaks.size() > count) {
    auto least = std::ranges::min_element(peaks, smaller);
    if (peaks.size() == count + 1 || least == peaks.begin() || least + 1 == peaks.end()) {
      peaks.erase(smaller(peaks.front(), peaks.back()) ? peaks.begin() : peaks.end() - 1);
    } else {
      least -= smaller(*(least - 1), *(least + 1)) ? 1 : 0;
      peaks.erase(least, least + 2);
    }
  }
  return peaks;
}

// The T_k are orthogonal over the roots of T_terms, so this cosine transform is exact.
std::vector<double> chebyshev_series(const LevelledPolynomial& polynomial, std::size_t terms) {
  const auto count = static_cast<double>(terms);
  std::vector<double> cosines(4 * terms);  // Of the multiples of pi / (2 terms).
  for (std::size_t i = 0; i < cosines.size(); ++i) {
    cosines[i] = std::cos(std::numbers::pi * static_cast<double>(i) / (2 * count));
  }
  std::vector<double> roots(terms);
  for (std::size_t node = 0; node < terms; ++node) {
    roots[node] = cosines[2 * node + 1];
  }
  const std::vector<double> values = polynomial.at(roots);
  std::vector<double> series(terms);
  for (std::size_t node = 0; node < terms; ++node) {
    for (std::size_t k = 0; k < terms; ++k) {
      series[k] += values[node] * 2 / count * cosines[(2 * node + 1) * k % cosines.size()];
    }
  }
  series[0] /= 2;
  return series;
}

// Clenshaw's recurrence, for all the points side by side.
std::vector<double> series_values(std::span<const double> series, const std::vector<double>& xs) {
  const std::size_t count = xs.size();
  std::vector<double> next(count, 0);
  std::vector<double> after_next(count, 0);
  for (std::size_t k = series.size() - 1; k > 0; --k) {
    const double term = series[k];
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) {
      after_next[i] = term + 2 * xs[i] * next[i] - after_next[i];
    }
    next.swap(after_next);
  }
  for (std::size_t i = 0; i < count; ++i) {
    next[i] = series[0] + xs[i] * next[i] - after_next[i];
  }
  return next;
}

}  // namespace

Step fit_step(const StepShape& shape, std::size_t terms) {
  const std::vector<GridPoint> grid = make_grid(shape, terms);
  std::vector<std::size_t> reference(terms + 1);
  for (std::size_t k = 0; k <= terms; ++k) {
    reference[k] = k * (grid.size() - 1) / terms;
  }
  LevelledPolynomial polynomial(grid, reference);
  std::vector<double> xs(grid.size());
  std::ranges::transform(grid, xs.begin(), &GridPoint::x);
  for (int exchange = 0; exchange < most_exchanges; ++exchange) {
    std::vector<double> errors = polynomial.at(xs);
    double worst = 0;
    for (std::size_t i = 0; i < grid.size(); ++i) {
      errors[i] = (errors[i] - grid[i].target) / grid[i].tolerance;
      worst = std::max(worst, std::abs(errors[i]));
    }
    reference = alternating_peaks(errors, terms + 1);
    if (worst < 1.01 * polynomial.level() || reference.size() <= terms) {
      break;
    }
    polynomial = LevelledPolynomial(grid, reference);
  }
  // Measured on the series itself, so that a search which went astray cannot pass.
  Step step{chebyshev_series(polynomial, terms), 0};
  const std::vector<double> values = series_values(step.series, xs);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const double error = std::abs(values[i] - grid[i].target) / grid[i].tolerance;
    step.excess = std::isfinite(error) ? std::max(step.excess, grid_slack * error)
                                       : std::numeric_limits<double>::infinity();
  }
  return step;
}

}  // namespace fetool::ckks
