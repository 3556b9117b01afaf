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
  // At this bound the table takes 16 MB, and one search up to 2^20 giant steps.
  static constexpr std::int64_t largest_bound = std::int64_t{1} << 40;
  // From about here on, a search can take a tenth of a second.
  static constexpr std::int64_t slow_bound = std::int64_t{1} << 36;

  // Expecting more `searches` buys a larger table, which shortens each of them.
  Logarithm(const Curve& curve, const Gt& base, std::int64_t bound, std::size_t searches = 1);

  // Nothing if no exponent within the bound gives `value`, or if the base is 1.
  std::optional<std::int64_t> find(const Gt& value) const;

 private:
  // The powers of one element, a run of them at a time. Only a run's centre is ever made.
  struct Strides {
    Strides(const Curve& curve, const Gt& step, std::int64_t powers_wanted);

    // Calls visit(i, the fingerprint of centre * step^i) for each i of a run about 0.
    template <class Visit>
    void visit_run(const Curve& curve, const Gt& centre, const Visit& visit) const;

    std::vector<Gt> offsets;  // step^1 to step^n
    std::int64_t length;      // 2n + 1
    Gt leap;                  // step^length
  };

  std::optional<std::int64_t> find_near(const Gt& value, std::int64_t centre,
                                        std::uint64_t quotient) const;

  const Curve* curve_;
  Gt base_;
  std::int64_t bound_;
  std::int64_t reach_;  // The number of baby steps.
  Strides giant_steps_;
  std::vector<std::pair<std::uint64_t, std::int64_t>> baby_steps_;  // Sorted by fingerprint.
};

}  // namespace fetool::pairing
