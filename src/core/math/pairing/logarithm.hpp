#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/math/pairing/curve.hpp"

namespace fetool::pairing {

// Finds z in [-bound, bound] from base^z, by baby steps and giant steps. An element and its inverse
// share a fingerprint, so m baby steps cover 2m + 1 exponents. The search goes outward from zero:
// its time shows roughly how large z is, and nothing that z itself does not.
class Logarithm {
 public:
  // At this bound the table takes 16 MB, and one search up to 2^21 products in Gt.
  static constexpr std::int64_t largest_bound = std::int64_t{1} << 40;
  // From about here on, a search can take a second.
  static constexpr std::int64_t slow_bound = std::int64_t{1} << 36;

  // Expecting more `searches` buys a larger table, which shortens each of them.
  Logarithm(const Curve& curve, const Gt& base, std::int64_t bound, std::size_t searches = 1);

  // Nothing if no exponent within the bound gives `value`, or if the base is 1.
  std::optional<std::int64_t> find(const Gt& value) const;

 private:
  std::optional<std::int64_t> find_near(std::int64_t centre, const Gt& quotient) const;

  const Curve* curve_;
  Gt base_;
  std::int64_t bound_;
  std::int64_t reach_;  // The number of baby steps.
  Gt giant_step_;
  Gt giant_step_back_;
  std::vector<std::pair<std::uint64_t, std::int64_t>> baby_steps_;  // Sorted by fingerprint.
};

}  // namespace fetool::pairing
