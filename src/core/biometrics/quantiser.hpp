#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/base/error.hpp"
#include "core/biometrics/embedding.hpp"

// Embeddings as vectors of integers, for a matcher that computes on integers and for `calibrate`,
// which measures one. protocols/monchi/README.md has the promise: a score that is further than the
// tolerance from the threshold is decided as it would be without rounding.
namespace fetool::embedding {

constexpr unsigned most_score_bits = 31;

// To the nearest integer, equal values all err the same way, so the errors of a binary or a sparse
// vector add up. Dither makes them independent, with a mean of 0, whatever the values.
enum class Rounding { nearest, dithered };

// Probes and templates have different dither, so that equal values do not err alike in a pair.
enum class Side { probe, enrolled };

struct QuantisedVector {
  SecretBuffer<std::int64_t> integers;
  // What stands for |x|^2 in a squared distance, |x|^2 + |y|^2 - 2 <x, y>.
  std::int64_t squares = 0;
};

// Binary codes need no rounding. The enrolled one is doubled, so that their sums go in steps of 4,
// and a decision stays exact even if the matcher is off by one.
struct Quantiser : Rule {
  std::size_t length = 0;
  double max_norm = 1;  // 1 for cosine.
  double scale = 1;     // What a length of 1 becomes before rounding.
  Rounding rounding = Rounding::nearest;

  // A hundredth: of 1 for cosine, and of the threshold for a distance. For a cosine threshold above
  // 0.99 it is the gap to 1, so that an embedding matches itself.
  double tolerance() const;

  // A pair matches if this, plus its inner product or less its squared distance, is not negative.
  std::int64_t offset() const;
  // Of a signed number that holds every such sum, with one to spare each way.
  unsigned score_bits() const;

  // Enough for any sensible threshold that the operator may set later, as far as they fit.
  unsigned roomy_score_bits() const;
  // Whether templates that were rounded in this way keep the promise at the threshold `other`,
  // in scores of this many bits.
  bool resolves(double other, unsigned bits) const;

  // Bad input if the vector has no direction, or is longer than max_norm.
  QuantisedVector quantise(std::span<const double> values, Side side) const;
  // Bad input if rounding to the nearest would carry this vector's scores past the tolerance.
  void check_rounding(std::span<const double> values, const QuantisedVector& rounded) const;

  // Why a new setup cannot have these settings, if it cannot.
  std::optional<Error> flaw() const;
};

// The greatest norm that a setup admits, unless it chooses one.
double default_max_norm(double threshold);

// What a new setup takes, which may have a flaw. The default scale is fine enough for dither, and
// for a distance at half the threshold too. A given one that is not is rounded to the nearest,
// which errs less on embeddings of real numbers.
Quantiser choose_quantiser(const Rule& rule, std::size_t length, std::optional<double> max_norm,
                           std::optional<double> scale);

}  // namespace fetool::embedding
