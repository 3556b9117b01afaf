#pragma once

#include <deque>
#include <mutex>

#include "core/math/pairing/logarithm.hpp"

namespace fetool::pairing {

// A Logarithm for exponents that are often multiples of `stride`, or far below the bound. It looks
// among the multiples first, then among the hundredth of the range that is nearest to zero, and
// only then everywhere. A table is made when a search first needs it, from any thread.
class StagedLogarithm {
 public:
  StagedLogarithm(const Curve& curve, const Gt& base, std::int64_t bound, std::int64_t stride,
                  std::size_t searches = 1);

  std::optional<std::int64_t> find(const Gt& value) const;

 private:
  struct Stage {
    Stage(std::int64_t step, std::int64_t most) : stride(step), bound(most) {}

    std::int64_t stride;
    std::int64_t bound;  // On the exponent over the stride.
    std::once_flag made;
    std::optional<Logarithm> logarithm;
  };
  const Logarithm& table_of(Stage& stage) const;

  const Curve* curve_;
  Gt base_;
  std::size_t searches_;
  mutable std::deque<Stage> stages_;
};

}  // namespace fetool::pairing
