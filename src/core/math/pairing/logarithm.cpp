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

Logarithm::Logarithm(const Curve& curve, const Gt& base, std::int64_t bound, std::size_t searches)
    : curve_(&curve),
      base_(base),
      bound_(bound),
      reach_(baby_step_count(bound, searches)),
      giant_step_(curve.power(base, 2 * reach_ + 1)),
      giant_step_back_(curve.power(giant_step_, -1)),
      baby_steps_(reach_ + 1) {
  constexpr std::size_t run = 2048;
  parallel_for(divide_up(baby_steps_.size(), run), [&](std::size_t index, std::size_t /*worker*/) {
    const auto first = static_cast<std::int64_t>(index * run);
    Gt value = curve.power(base, first);
    for (std::int64_t step = first; step <= reach_ && step < first + std::int64_t{run}; ++step) {
      baby_steps_[step] = {fingerprint(value), step};
      value = curve.multiply(value, base);
    }
  });
  std::ranges::sort(baby_steps_);
}

std::optional<std::int64_t> Logarithm::find(const Gt& value) const {
  if (base_ == curve_->power(base_, 0)) {
    return std::nullopt;
  }
  Gt above = value;
  Gt below = value;
  for (std::int64_t centre = 0; centre - reach_ <= bound_; centre += 2 * reach_ + 1) {
    if (const auto found = find_near(centre, above)) {
      return found;
    }
    if (const auto found = find_near(-centre, below)) {
      return found;
    }
    above = curve_->multiply(above, giant_step_back_);
    below = curve_->multiply(below, giant_step_);
  }
  return std::nullopt;
}

// `quotient` is the value over base^centre. A fingerprint only suggests; the power decides.
std::optional<std::int64_t> Logarithm::find_near(std::int64_t centre, const Gt& quotient) const {
  const auto candidates = std::ranges::equal_range(baby_steps_, fingerprint(quotient), {},
                                                   &decltype(baby_steps_)::value_type::first);
  for (const auto& candidate : candidates) {
    for (const std::int64_t offset : {candidate.second, -candidate.second}) {
      if (std::abs(centre + offset) <= bound_ && curve_->power(base_, offset) == quotient) {
        return centre + offset;
      }
    }
  }
  return std::nullopt;
}

}  // namespace fetool::pairing
