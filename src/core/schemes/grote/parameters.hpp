#pragma once

#include <map>
#include <optional>

#include "core/schemes/ckks/context.hpp"
#include "core/schemes/ckks/step.hpp"

// Identification by group testing, after Ibarrondo, Chabanne, Despiegel and Onen (2023).
// protocols/grote/README.md has the departures from the paper, and the reasoning behind the band.
namespace fetool::grote {

constexpr std::size_t most_length = 4096;
constexpr std::size_t most_capacity = std::size_t{1} << 30;

enum class Pooling { exact, power };

// Unit vectors of `length` entries match when their inner product reaches the threshold.
struct Task {
  std::size_t length = 0;
  double threshold = 0;
  std::size_t capacity = 0;
  Pooling pooling = Pooling::exact;
};

// Scores up to `low` never match. One of `high` or more does, if all the others are up to `low`.
struct Band {
  double low = 0;
  double high = 0;
};

// Stands for a score in a pool: ((score + shift) * factor)^alpha, which is below 1. A sum of high
// powers is near the power of the largest, as in section 3.1 of the paper.
struct Power {
  std::size_t alpha = 0;
  double shift = 0;
  double factor = 0;

  double operator()(double score) const;
};

// The band of power pooling over this many positions, and the power that goes with a band.
Band power_band(double threshold, std::size_t alpha, std::size_t grid);
Power power_for(std::size_t alpha, const Band& band);

// What `setup` derives from a task. It is stored, and all else follows from it.
struct Parameters : Task {
  ckks::Parameters ckks;
  Band band;
  std::size_t alpha = 0;      // 0 under exact pooling.
  std::size_t diagonals = 0;  // Ciphertexts in a block of the gallery.
  std::size_t grid = 0;       // Positions pooled together. A larger gallery has several grids.

  std::size_t columns() const;
  std::size_t rows() const { return grid / columns(); }
  // The most that encryption moves a score.
  double score_error() const;
  Power power() const { return power_for(alpha, band); }
};

// Bad input, with the reason, if the threshold cannot be resolved.
Parameters derive_parameters(const Task& task);

// The same ring, keys and layout at another threshold, if they can resolve it.
std::optional<Parameters> at_threshold(Parameters parameters, double threshold);

// Bad input unless parameters from a file are sound in shape, and secure.
void check_parameters(const Parameters& parameters);

// Exact pooling: the step on (score * domain_factor), before the pools are summed.
constexpr std::size_t exact_terms = 256;
// Keeps a score of 1, with twice its error, inside the [-1, 1] on which the step is bounded.
double domain_factor(const Parameters& parameters);
ckks::StepShape exact_shape(const Parameters& parameters);

// Power pooling: the comparison of a pool's sum with the power of the threshold. That power is far
// too small for one polynomial. So each fold u -> 4u(b - u)/b^2 first makes small sums four times
// larger, and keeps large ones large.
struct Comparison {
  struct Fold {
    double b;
    std::size_t primes;  // That it uses up.
  };
  // u is the sum over this, which no one score can reach.
  static constexpr double range = 1.25;

  std::size_t pooling_primes = 0;  // That masking the pools uses up.
  std::vector<Fold> folds;
  double margin = 0;  // The step takes 2(u + margin)/(1 + 2 margin) - 1.
  ckks::StepShape shape{};
  std::size_t depth = 0;  // Of the step.

  // That the whole comparison uses up.
  std::size_t primes() const;
};

// It tells apart sums of half and of twice the threshold's power, to within 1/16 of 0 and 1.
Comparison derive_comparison(const Parameters& parameters);

}  // namespace fetool::grote
