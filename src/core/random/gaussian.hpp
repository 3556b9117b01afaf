#pragma once

#include <functional>
#include <span>

#include "core/kernels/kernels.hpp"
#include "core/random/stream.hpp"

namespace fetool::random {

// The discrete Gaussian over the integers: P(z) is proportional to exp(-z^2 / (2 sigma^2)).
//
// The stride k is the power of two that puts sigma / k in [1.5, 3). A trial draws x >= 0 from the
// half Gaussian of width sigma / k by a full scan of a 63-bit table, y uniformly from [0, k), and
// a bit b. With t = y + b, it keeps z = (2b - 1)(kx + t) with probability
// exp(-t(t + 2kx) / (2 sigma^2)), which makes z exactly Gaussian. This is the method of Ducas,
// Durmus, Lepoint and Lyubashevsky (BLISS, 2013), with the sign handled as in Falcon. About four
// trials in five succeed. Time depends only on which do, and that is independent of the samples.
//
// Precision: the table is within 2^-63 of each cumulative probability, and the chance of keeping
// is within 2^-49. A sample is within statistical distance 2^-47 of the ideal.
//
// The lean form has the same table and the same chances from fewer random bits. The top 32 bits
// of a trial's uniform number, and of its coin, are its own. The 16 trials of a column share the
// rest, which decide a comparison only when the top bits tie. So each trial alone is distributed
// as before, and a column differs from independent trials only if two of them tie with the table
// (a chance of at most 21 / 2^32 each) or two coins do (2^-32). That adds under 2^-51 a sample.
class Gaussian {
 public:
  static constexpr double least_sigma = 1.5;
  static constexpr double most_sigma = 0x1p52;

  explicit Gaussian(double sigma);

  // Uses whole batches of trials and drops the spare samples, so give each stream one call.
  void sample(Stream& stream, std::span<std::int64_t> out) const;

  // Likewise. `fill` gives the next random bytes, in multiples of 16.
  void sample_lean(const std::function<void(std::span<std::uint8_t>)>& fill,
                   std::span<std::int64_t> out) const;

  // No sample is larger in magnitude. It lies between 8.5 and 10 sigma.
  std::int64_t largest_sample() const;

  const kernels::GaussianTable& table() const { return table_; }

 private:
  kernels::GaussianTable table_{};
};

}  // namespace fetool::random
