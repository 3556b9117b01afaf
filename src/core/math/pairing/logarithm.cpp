#include "core/math/pairing/logarithm.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/base/parallel.hpp"

namespace fetool::pairing {

namespace {

// A table of m entries leaves at most bound / m giant steps, and half as many for a typical result.
std::int64_t baby_step_count(std::int64_t bound, std::size_t searches) {
  if (bound < 0 || bound > Logarithm::largest_bound) {
    throw std::invalid_argument("Logarithm: bound out of range");
  }
  const double best = std::sqrt(static_cast<double>(bound) * static_cast<double>(searches) / 2);
  return std::min(bound, static_cast<std::int64_t>(std::min(best, 0x1p20)));
}

}  // namespace

// As many products go into the offsets as into the centres.
Logarithm::Strides::Strides(const Curve& curve, const Gt& step, std::int64_t powers_wanted)
    : offsets{step} {
  while (2 * std::ssize(offsets) * std::ssize(offsets) < powers_wanted) {
    offsets.push_back(curve.multiply(offsets.back(), step));
  }
  length = 2 * std::ssize(offsets) + 1;
  leap = curve.multiply(curve.multiply(offsets.back(), offsets.back()), step);
}

template <class Visit>
void Logarithm::Strides::visit_run(const Curve& curve, const Gt& centre, const Visit& visit) const {
  visit(0, fingerprint(centre));
  std::int64_t distance = 0;
  for (const auto& [above, below] : curve.fingerprints_around(centre, offsets)) {
    visit(++distance, above);
    visit(-distance, below);
  }
}

Logarithm::Logarithm(const Curve& curve, const Gt& base, std::int64_t bound, std::size_t searches)
    : curve_(&curve),
      base_(base),
      bound_(bound),
      reach_(baby_step_count(bound, searches)),
      giant_steps_(curve, curve.power(base, -2 * reach_ - 1), bound / (2 * reach_ + 1) / 8),
      baby_steps_(reach_ + 1) {
  constexpr std::int64_t runs_per_task = 64;
  const Strides steps(curve, base, reach_);
  const std::int64_t span = runs_per_task * steps.length;
  parallel_for(divide_up(baby_steps_.size(), span), [&](std::size_t task, std::size_t /*worker*/) {
    const std::int64_t first = static_cast<std::int64_t>(task) * span;
    std::int64_t middle = first + steps.length / 2;
    Gt centre = curve.power(base, middle);
    for (; middle - steps.length / 2 < std::min(first + span, reach_ + 1); middle += steps.length) {
      steps.visit_run(curve, centre, [&](std::int64_t i, std::uint64_t print) {
        if (middle + i <= reach_) {
          baby_steps_[middle + i] = {print, middle + i};
        }
      });
      centre = curve.multiply(centre, steps.leap);
    }
  });
  std::ranges::sort(baby_steps_);
}

std::optional<std::int64_t> Logarithm::find(const Gt& value) const {
  if (base_ == curve_->power(base_, 0)) {
    return std::nullopt;
  }
  const std::int64_t stride = 2 * reach_ + 1;
  std::optional<std::int64_t> found = find_near(value, 0, fingerprint(value));
  const auto search_run = [&](const Gt& quotient, std::int64_t middle) {
    giant_steps_.visit_run(*curve_, quotient, [&](std::int64_t i, std::uint64_t print) {
      found = found ? found : find_near(value, (middle + i) * stride, print);
    });
  };
  const Gt leap_back = curve_->power(giant_steps_.leap, -1);
  Gt above = value;
  Gt below = value;
  for (std::int64_t middle = 0;
       !found && (middle - giant_steps_.length / 2) * stride - reach_ <= bound_;
       middle += giant_steps_.length) {
    search_run(above, middle);
    if (middle > 0) {
      search_run(below, -middle);
    }
    above = curve_->multiply(above, giant_steps_.leap);
    below = curve_->multiply(below, leap_back);
  }
  return found;
}

// `quotient` is the fingerprint of the value over base^centre. It only suggests; the power decides.
std::optional<std::int64_t> Logarithm::find_near(const Gt& value, std::int64_t centre,
                                                 std::uint64_t quotient) const {
  const auto candidates = std::ranges::equal_range(baby_steps_, quotient, {},
                                                   &decltype(baby_steps_)::value_type::first);
  for (const auto& candidate : candidates) {
    for (const std::int64_t exponent : {centre + candidate.second, centre - candidate.second}) {
      if (std::abs(exponent) <= bound_ && curve_->power(base_, exponent) == value) {
        return exponent;
      }
    }
  }
  return std::nullopt;
}

}  // namespace fetool::pairing
