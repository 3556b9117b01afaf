#include "core/schemes/grote/parameters.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/math/ring/standard_table.hpp"
#include "core/schemes/grote/layout.hpp"

namespace fetool::grote {
namespace {

// Scoring and merging use a prime each, and one is left to hold the result.
constexpr std::size_t fixed_primes = 3;
constexpr std::size_t least_grid = 256;
// In a larger grid the noise of the exact pools would come near their margin.
constexpr std::size_t most_grid = 65536;
constexpr int widest_exact_band = 30;  // Thousandths.

// Several times the worst that the tests see. The larger ring is the noisier.
constexpr double exact_score_error = 0.002;
constexpr double power_score_error = 0.004;

constexpr std::size_t most_alpha = 128;
// Below this the root of a power drowns in the noise of one rescaling.
constexpr double least_power = 0x1p-19;
// The comparison tells apart sums this factor below and above the threshold's power.
constexpr double comparison_gap = 2;
// Noise moves a sum near the threshold by less than this factor.
constexpr double noise_allowance = 1.5;
// The signal, in bits, that a value needs at its scale to stand well clear of the noise.
constexpr double signal_bits = 19.5;
// Unrelated templates score up to about here, so a band that reaches lower decides nothing.
constexpr double least_power_band = 0.1;

std::size_t grid_for(std::size_t capacity, std::size_t least) {
  return std::clamp(std::bit_ceil(capacity), least, most_grid);
}

std::size_t chain_primes(const Parameters& parameters) {
  if (parameters.pooling == Pooling::exact) {
    return fixed_primes + std::bit_width(exact_terms - 1) + 1;
  }
  // The last squaring is not rescaled.
  return fixed_primes + std::bit_width(parameters.alpha / 2 - 1) +
         derive_comparison(parameters).primes();
}

// Twelve primes of 29 bits and three special ones of 30 would make 438 bits, and 128 bits of
// security at this degree leave room for 427. So the bits come off where they buy no precision.
// From the last prime down:
// - 24 bits rescale the scores, which leaves them at a scale of 2^34 for the giant steps. The mask
//   that merges them then has 2^23, and its rounding adds half the noise that those steps would at
//   2^29.
// - 29 bits rescale that mask, and each of the step's eight levels.
// - 25 bits rescale the masks of the pools. Their rounding is a sixth of that rescaling's own
// noise.
// - 29 bits hold the indicators.
// The special primes are one bit wider than the widest digit, so a rotation adds 2% to a probe's
// noise.
ckks::Parameters exact_ring() {
  return ckks::parameters_of_widths(16384, {29, 25, 29, 29, 29, 29, 29, 29, 29, 29, 29, 24},
                                    {30, 29, 29});
}

// Any ring of equally wide primes that the Standard's table admits may be stored.
bool is_sound_ring(const Parameters& parameters) {
  const ckks::Parameters& ring = parameters.ckks;
  const std::size_t chain = chain_primes(parameters);
  const std::size_t special = ring.special.size();
  return (parameters.pooling == Pooling::exact && ring == exact_ring()) ||
         (special >= divide_up(chain, ckks::most_digits) &&
          special <= divide_up(chain, ckks::least_digits) &&
          ring::standard_security_bits(ring.degree, ring.modulus_bits()) > 0 &&
          ring == ckks::make_parameters(ring.degree, chain, special));
}

// Sets the narrowest band that the step resolves, if there is one.
bool find_exact_band(Parameters& parameters) {
  // A series in cos a resolves equal gaps in a, so the band narrows as sin a, sqrt(1 -
  // threshold^2). The search starts a little below the widths that succeed.
  const int first =
      static_cast<int>(16 * std::sqrt(1 - parameters.threshold * parameters.threshold)) + 4;
  for (int width = first; width <= widest_exact_band; ++width) {
    parameters.band = {parameters.threshold - width / 1000.0,
                       parameters.threshold + width / 1000.0};
    if (parameters.band.low <= -1 || parameters.band.high >= 1) {
      break;
    }
    if (ckks::fit_step(exact_shape(parameters), exact_terms).excess <= 1) {
      return true;
    }
  }
  return false;
}

// Sets the largest power, and its band, for which `fits()` holds.
template <class Fits>
bool find_power(Parameters& parameters, Fits fits) {
  for (parameters.alpha = most_alpha; parameters.alpha >= 4; parameters.alpha -= 2) {
    parameters.band = power_band(parameters.threshold, parameters.alpha, parameters.grid);
    if (parameters.band.low < least_power_band || parameters.band.high >= 1) {
      break;
    }
    if (parameters.power()(parameters.threshold) >= least_power && fits()) {
      return true;
    }
  }
  return false;
}

Parameters derive_exact(Parameters parameters) {
  parameters.ckks = exact_ring();
  parameters.grid = grid_for(parameters.capacity, parameters.ckks.slots());
  if (find_exact_band(parameters)) {
    return parameters;
  }
  throw bad_input("the threshold {} cannot be resolved: it is too close to {}",
                  parameters.threshold, parameters.threshold < 0 ? -1 : 1);
}

Parameters derive_power(Parameters parameters) {
  parameters.grid = grid_for(parameters.capacity, least_grid);
  std::optional<ckks::Parameters> ring;
  find_power(parameters, [&] {
    ring = ckks::secure_parameters(chain_primes(parameters));
    return ring.has_value();
  });
  if (ring) {
    parameters.ckks = std::move(*ring);
    return parameters;
  }
  throw bad_input("power pooling cannot resolve the threshold {} among {} templates",
                  parameters.threshold, parameters.capacity)
      .with_remedy(parameters.band.high >= 1 ? Remedy::lower_threshold
                                             : Remedy::ease_power_pooling);
}

// Each diagonal costs a key and a rotation of the probe, but makes the blocks larger, and each
// block costs key switches. The keys of power pooling are too large to have many.
std::size_t best_diagonals(Parameters parameters) {
  const std::size_t most =
      std::min<std::size_t>(feature_pairs(parameters.length), parameters.alpha > 0 ? 8 : 32);
  std::map<std::size_t, std::size_t> by_cost;
  for (parameters.diagonals = 1; parameters.diagonals <= most; parameters.diagonals *= 2) {
    const Layout layout(parameters);
    const std::size_t blocks = divide_up(parameters.capacity, layout.block_size);
    by_cost.emplace(2 * parameters.diagonals + blocks * std::bit_width(layout.groups),
                    parameters.diagonals);
  }
  return by_cost.begin()->second;
}

}  // namespace

double Power::operator()(double score) const {
  return std::pow((score + shift) * factor, static_cast<double>(alpha));
}

std::size_t Parameters::columns() const {
  return std::size_t{1} << std::bit_width(grid) / 2;
}

double Parameters::score_error() const {
  return pooling == Pooling::exact ? exact_score_error : power_score_error;
}

// With this shift, a score of -1 weighs just as much as one at the band's low end.
Power power_for(std::size_t alpha, const Band& band) {
  const double shift = (1 - band.low) / 2;
  return {alpha, shift, 1 / (1 + shift + power_score_error)};
}

// A whole grid of scores at the low end must sum to less than the comparison can see: so
// (low + shift) / (threshold + shift) is `ratio`, and with shift = (1 - low) / 2 that gives `low`.
// At the high end, one score's power is as many times the threshold's as the comparison needs.
Band power_band(double threshold, std::size_t alpha, std::size_t grid) {
  const auto root = [&](double value) { return std::pow(value, 1 / static_cast<double>(alpha)); };
  const double ratio = 1 / root(comparison_gap * noise_allowance * static_cast<double>(grid));
  const double low = (ratio * (2 * threshold + 1) - 1) / (1 + ratio);
  Band band{std::floor(1000 * (low - 2 * power_score_error)) / 1000};
  const double shift = power_for(alpha, band).shift;
  const double high = (threshold + shift) * root(comparison_gap * noise_allowance) - shift;
  band.high = std::ceil(1000 * (high + power_score_error)) / 1000;
  return band;
}

Parameters derive_parameters(const Task& task) {
  Parameters parameters =
      task.pooling == Pooling::exact ? derive_exact({task}) : derive_power({task});
  parameters.diagonals = best_diagonals(parameters);
  return parameters;
}

std::optional<Parameters> at_threshold(Parameters parameters, double threshold) {
  const bool is_exact = parameters.pooling == Pooling::exact;
  // The keys were made for these two counts of primes.
  const auto primes = [&] {
    return std::pair(chain_primes(parameters),
                     is_exact ? 0 : derive_comparison(parameters).primes());
  };
  const auto before = primes();
  parameters.threshold = threshold;
  const bool found = is_exact ? find_exact_band(parameters)
                              : find_power(parameters, [&] { return primes() == before; });
  return found ? std::optional(parameters) : std::nullopt;
}

void check_parameters(const Parameters& parameters) {
  const bool exact = parameters.pooling == Pooling::exact;
  const bool sound =
      parameters.band.low < parameters.threshold && parameters.threshold < parameters.band.high &&
      (exact
           ? parameters.alpha == 0
           : parameters.alpha % 2 == 0 && parameters.alpha >= 4 && parameters.alpha <= most_alpha &&
                 parameters.power()(parameters.threshold) >= least_power) &&
      is_sound_ring(parameters) &&
      parameters.grid == grid_for(parameters.grid, exact ? parameters.ckks.slots() : least_grid) &&
      std::has_single_bit(parameters.diagonals) &&
      parameters.diagonals <= feature_pairs(parameters.length);
  if (!sound) {
    throw bad_input("these are not parameters that grote can run on");
  }
}

double domain_factor(const Parameters& parameters) {
  return 1 / (1 + 2 * parameters.score_error());
}

// A match needs row + column - total > 1/2: that is its own step, less those of all the scores
// outside its row and column. Those may add up to an eighth, which leaves a third for noise.
ckks::StepShape exact_shape(const Parameters& parameters) {
  return {.low = (parameters.band.low + parameters.score_error()) * domain_factor(parameters),
          .high = (parameters.band.high - parameters.score_error()) * domain_factor(parameters),
          .low_error = 1 / (8 * static_cast<double>(parameters.grid)),
          .high_error = 1.0 / 32};
}

std::size_t Comparison::primes() const {
  std::size_t total = pooling_primes + depth;
  for (const Fold& fold : folds) {
    total += fold.primes;
  }
  return total;
}

Comparison derive_comparison(const Parameters& parameters) {
  constexpr double level = ckks::level_bits;
  const double start = parameters.power()(parameters.threshold) / Comparison::range;
  double low = start / comparison_gap;
  double high = start * comparison_gap;
  Comparison comparison;
  std::vector<double> needed_bits;
  while (std::log2(high / comparison_gap) + level < signal_bits) {
    needed_bits.push_back(signal_bits + 1 - std::log2(high / comparison_gap));
    // The fold is symmetric about b / 2, so it takes no u from `high` to 1 below where it takes
    // `high`.
    const double b = 1 + 2 * high;
    comparison.folds.push_back({b, 1});
    low = 4 * low * (b - low) / (b * b);
    high = 4 * high * (b - high) / (b * b);
  }
  // Backwards from the step's scale: each fold drops the fewest primes that leave it precise. A
  // fold squares the scale, and gives up 2 bits to its factor 4 and `level` to each prime.
  double bits = level + 1;
  for (std::size_t i = comparison.folds.size(); i-- > 0;) {
    bits = (bits + 2 + level) / 2;
    while (bits < needed_bits[i]) {
      bits += level / 2;
      ++comparison.folds[i].primes;
    }
  }
  // The mask must not let through enough of a large sum to disturb a small one.
  comparison.pooling_primes = bits - level >= 12 - std::log2(start) ? 1 : 2;
  comparison.margin = low / 2;
  const auto in_domain = [&](double u) {
    return 2 * (u + comparison.margin) / (1 + 2 * comparison.margin) - 1;
  };
  comparison.shape = {in_domain(low), in_domain(high), 1.0 / 16, 1.0 / 16};
  const double gap = std::acos(comparison.shape.low) - std::acos(comparison.shape.high);
  // By trial, a minimax step errs by less than 1/16 once its terms times its gap in angle reach 5.
  comparison.depth = static_cast<std::size_t>(std::ceil(std::log2(5 / gap)));
  return comparison;
}

}  // namespace fetool::grote
