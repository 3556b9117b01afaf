// Sizes here are in steps: a vector v is the embedding times the scale S, and e is what rounding
// adds to it.
#include "core/biometrics/quantiser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/remedy.hpp"
#include "core/random/stream.hpp"

namespace fetool::embedding {
namespace {

// The steps that the tolerance must span. Under dither each entry of e is independent, has mean 0
// and lies in an interval of length 1. A cosine moves by (<e, w> + <v, e'>) / S^2, and a distance
// by <e - e', v - w> / (S |v - w|): by Hoeffding's inequality, either passes k steps with a chance
// below 2 exp(-k^2), which is 2^-36 here. The term <e, e'> adds at most 0.1% to the variance.
constexpr double dithered_steps = 5.12;
// To the nearest, the errors of real numbers have variance 1/12, and this is 6.3 deviations.
constexpr double nearest_steps = 2.56;
// Scores of more bits need a larger ring, which a scale that is a power of two is not worth.
constexpr unsigned usual_score_bits = 28;
// Doubles hold the inner products of vectors this long exactly.
constexpr double longest_vector = 1e7;

using Dither = std::array<double, most_length>;

// Uniform between -1/2 and 1/2, ends excluded, so that a whole number of steps stays as it is. It
// is public, and fixed so that a pair is always decided the same way.
Dither make_dither(Side side) {
  std::array<std::uint32_t, most_length> draws{};
  random::Stream(Seed(), 0, side == Side::probe ? 0 : 1).fill_below(draws, 1U << 16);
  Dither dither{};
  std::ranges::transform(draws, dither.begin(),
                         [](double draw) { return (draw + 0.5) / 65536 - 0.5; });
  return dither;
}

const Dither& dither_for(Rounding rounding, Side side) {
  static const Dither none{};
  static const std::array both{make_dither(Side::probe), make_dither(Side::enrolled)};
  return rounding == Rounding::nearest ? none : both[side == Side::probe ? 0 : 1];
}

// Ties go to even, without a branch.
double nearest_integer(double value) {
  constexpr double rounder = 0x1.8p52;
  return (value + rounder) - rounder;
}

double steps_per_unit(const Quantiser& quantiser, std::span<const double> values) {
  if (quantiser.is_cosine()) {
    return quantiser.scale / checked_norm(values);
  }
  check_max_norm(values, quantiser.max_norm);
  return quantiser.scale;
}

double real_offset(const Quantiser& quantiser) {
  if (quantiser.is_hamming()) {
    // Codes that differ in d of their l bits have an inner product of 2 l - 4 d.
    return static_cast<double>(4 * most_differing_bits(quantiser.threshold, quantiser.length) + 2) -
           2 * static_cast<double>(quantiser.length);
  }
  const double steps = quantiser.threshold * quantiser.scale;
  return std::floor(quantiser.is_cosine() ? -steps * quantiser.scale : steps * steps);
}

// Allows for a scale that was itself computed from the tolerance.
bool spans(const Quantiser& quantiser, double steps) {
  return quantiser.is_hamming() || quantiser.tolerance() * quantiser.scale >= steps * (1 - 1e-9);
}

// At which the tolerance spans these steps. Where it is a whole number, integer embeddings keep
// their exact distances.
double least_scale(Quantiser quantiser, double steps) {
  const double least =
      std::min(steps * (1 - 1e-12) / quantiser.tolerance(), longest_vector / quantiser.max_norm);
  quantiser.scale = std::exp2(std::ceil(std::log2(least)));
  if (quantiser.score_bits() > usual_score_bits) {
    quantiser.scale = least > 1 ? std::ceil(least) : least;
  }
  return quantiser.score_bits() > most_score_bits ? least : quantiser.scale;
}

// The squared length of a vector, and of its part along (1, ..., 1).
struct Moments {
  template <class Values>
  Moments(const Values& values, double factor) {
    double sum = 0;
    for (const auto value : values) {
      const double steps = factor * static_cast<double>(value);
      sum += steps;
      whole += steps * steps;
    }
    constant = sum * sum / static_cast<double>(values.size());
  }

  double spread() const { return std::sqrt(std::abs(whole - constant)); }

  double whole = 0;
  double constant = 0;
};

// How far rounding moves a vector's score at the threshold, in steps, against a partner of its own
// kind: one that shares some of its entries, and has the others in another order.
struct Drift {
  double steps;
  double by_chance;  // What a vector of real numbers passes once in 25 million times.
};

constexpr double chance_deviations = 5.5;
constexpr double nearest_variance = 1.0 / 12;

// With a share k of the entries in common, the pair's inner product is k whole + (1 - k) constant.
Drift cosine_drift(const Quantiser& quantiser, const Moments& before, const Moments& after) {
  const double k = std::clamp((std::abs(quantiser.threshold) * before.whole - before.constant) /
                                  (before.whole - before.constant + 1e-9),
                              0.0, 1.0);
  const double moved =
      k * (after.whole - before.whole) + (1 - k) * (after.constant - before.constant);
  const double deviation =
      2 * std::sqrt(nearest_variance * (k * k * before.whole + (1 - k * k) * before.constant));
  const double mean = k * nearest_variance * static_cast<double>(quantiser.length);
  return {std::abs(moved) / quantiser.scale,
          (mean + chance_deviations * deviation) / quantiser.scale};
}

// The pair's distance is in proportion to the spread, and at most twice it. A partner that is a
// multiple of the vector sees the change in its length instead.
Drift distance_drift(const Quantiser& quantiser, const Moments& before, const Moments& after) {
  const double threshold = quantiser.threshold * quantiser.scale;
  const double spread = std::max(before.spread(), threshold / 2);
  const double mean = nearest_variance * static_cast<double>(quantiser.length) / (2 * spread);
  return {
      std::max(std::abs(after.spread() - before.spread()) * threshold / spread,
               std::abs(std::sqrt(after.whole) - std::sqrt(before.whole))),
      (mean + chance_deviations * std::sqrt(nearest_variance)) * std::max(threshold / spread, 1.0)};
}

// Whether entries often have the size of the last one that was not 0, as real numbers never do.
bool has_few_values(std::span<const double> values) {
  std::size_t entries = 0;
  std::size_t repeats = 0;
  double last = 0;
  for (const double value : values) {
    const auto counts = static_cast<std::size_t>(value != 0);
    entries += counts;
    repeats += counts & static_cast<std::size_t>(std::abs(value) == last);
    last = std::abs(value) + last * static_cast<double>(1 - counts);
  }
  return repeats >= 12 || 25 * repeats > entries;
}

}  // namespace

double Quantiser::tolerance() const {
  return is_cosine() ? std::min(0.01, 1 - threshold) : threshold / 100;
}

std::int64_t Quantiser::offset() const {
  return static_cast<std::int64_t>(real_offset(*this));
}

unsigned Quantiser::score_bits() const {
  if (is_hamming()) {
    return static_cast<unsigned>(std::bit_width(4 * length + 4)) + 1;
  }
  // An entry moves by at most a half, or under dither by less than 1.
  const double most_error =
      std::sqrt(static_cast<double>(length)) / (rounding == Rounding::nearest ? 2 : 1);
  const double radius = scale * max_norm + most_error;
  // Under dither, a squared distance is |e|^2 + |e'|^2 less than that of the integers.
  const double least_squares = rounding == Rounding::nearest ? 0 : -2 * most_error * most_error;
  const double least = (is_cosine() ? -1 : -4) * radius * radius + real_offset(*this);
  const double most = (is_cosine() ? radius * radius : -least_squares) + real_offset(*this);
  const double magnitude = std::clamp(std::max(-least, most) + 2, 2.0, 0x1p200);
  return static_cast<unsigned>(std::ilogb(magnitude)) + 2;
}

unsigned Quantiser::roomy_score_bits() const {
  unsigned bits = score_bits();
  Quantiser other = *this;
  for (const double end :
       is_cosine() ? std::array{0.0, 0.99} : std::array{threshold / 2, 2 * threshold}) {
    other.threshold = end;
    bits = std::max(bits, std::min(other.score_bits(), most_score_bits));
  }
  return bits;
}

bool Quantiser::resolves(double other, unsigned bits) const {
  Quantiser retuned = *this;
  retuned.threshold = other;
  return retuned.score_bits() <= bits &&
         spans(retuned, rounding == Rounding::dithered ? dithered_steps : nearest_steps);
}

QuantisedVector Quantiser::quantise(std::span<const double> values, Side side) const {
  const double bit = side == Side::enrolled ? 2 : 1;
  const double factor = is_hamming() ? bit : steps_per_unit(*this, values);
  const Dither& dither = dither_for(rounding, side);
  QuantisedVector rounded{SecretBuffer<std::int64_t>(values.size())};
  double errors = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double steps = values[i] * factor;
    const double integer = nearest_integer(steps + dither[i % most_length]);
    rounded.integers[i] = static_cast<std::int64_t>(integer);
    rounded.squares += rounded.integers[i] * rounded.integers[i];
    errors += (integer - steps) * (integer - steps);
  }
  if (rounding == Rounding::dithered) {
    // Independent errors lengthen every squared distance by |e|^2 + |e'|^2. Each side knows its
    // own.
    rounded.squares -= static_cast<std::int64_t>(nearest_integer(errors));
  }
  return rounded;
}

void Quantiser::check_rounding(std::span<const double> values,
                               const QuantisedVector& rounded) const {
  if (rounding == Rounding::dithered || is_hamming()) {
    return;
  }
  const Moments before(values, steps_per_unit(*this, values));
  const Moments after(rounded.integers, 1);
  const Drift drift = (is_cosine() ? cosine_drift : distance_drift)(*this, before, after);
  // The rest of the tolerance is for the errors that depend on the partner. A vector that drifts by
  // chance has a partner that does not, and so half the drift.
  if (drift.steps > 0.7 * tolerance() * scale &&
      (drift.steps > drift.by_chance || has_few_values(values))) {
    throw bad_input("this setup would round the vector badly, moving a {} near {} by {:.2g}",
                    score_name(metric), threshold, drift.steps / scale)
        .with_remedy(Remedy::set_up_with_dither);
  }
}

std::optional<Error> Quantiser::flaw() const {
  if (length > most_length) {
    return usage_error("an embedding has at most {} values, not {}", most_length, length);
  }
  Quantiser least = *this;
  least.scale = std::min(dithered_steps / tolerance(), 0x1p100);
  if (is_cosine() && least.score_bits() > most_score_bits) {
    return usage_error("the threshold {} is so near 1 that an embedding might not match itself",
                       threshold)
        .with_remedy(Remedy::match_copies_by_distance);
  }
  if (score_bits() > most_score_bits) {
    return usage_error("scores would need {} bits, and at most {} fit", score_bits(),
                       most_score_bits)
        .with_remedy(is_cosine() ? Remedy::narrow_cosines : Remedy::narrow_distances);
  }
  if (!spans(*this, nearest_steps)) {
    return usage_error("at a scale of {}, rounding would move scores by more than {:.2g}", scale,
                       tolerance())
        .with_remedy(Remedy::raise_scale, {fmt::format("{:.4g}", nearest_steps / tolerance())});
  }
  return std::nullopt;
}

double default_max_norm(double threshold) {
  return 4 * threshold;
}

Quantiser choose_quantiser(const Rule& rule, std::size_t length, std::optional<double> max_norm,
                           std::optional<double> scale) {
  if (rule.is_hamming()) {
    return {rule, length};
  }
  Quantiser quantiser{rule, length,
                      rule.is_cosine() ? 1 : max_norm.value_or(default_max_norm(rule.threshold)), 1,
                      Rounding::dithered};
  if (scale) {
    quantiser.scale = *scale;
    quantiser.rounding = spans(quantiser, dithered_steps) ? Rounding::dithered : Rounding::nearest;
    return quantiser;
  }
  Quantiser roomy = quantiser;
  roomy.scale = least_scale(quantiser, rule.is_cosine() ? dithered_steps : 2 * dithered_steps);
  quantiser.scale =
      roomy.score_bits() <= most_score_bits ? roomy.scale : least_scale(quantiser, dithered_steps);
  return quantiser;
}

}  // namespace fetool::embedding
