#include "core/functions/weight_step.hpp"

#include <algorithm>
#include <optional>

#include "core/base/error.hpp"
#include "core/math/pairing/logarithm.hpp"

namespace fetool::functions {
namespace {

// With much fewer steps than this to the bound, ordinary rows are refused for their rounding. So up
// to here a digit may be dear, and beyond it a scheme takes those that come cheap.
constexpr std::int64_t needed_units = 10'000;

// The first digit keeps the weights that the values' step would just lose, and the next few those
// of any ordinary row.
bool is_vital(WeightBounds bounds, std::size_t index) {
  return index == 1 || bounds[index - 1] < needed_units / 10;
}

template <class Affords>
std::size_t last_affordable(WeightBounds bounds, Affords affords) {
  std::size_t chosen = 0;
  while (chosen + 1 < bounds.size() && affords(chosen + 1)) {
    ++chosen;
  }
  return chosen;
}

template <class Make>
std::optional<rlwe::Parameters> if_possible(Make make) {
  try {
    return make();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

// A digit adds 6.6 bits to the modulus. Keys, ciphertexts and time go with the degree times the
// number of primes.
std::size_t finest_for_rlwe(rlwe::Task task, WeightBounds bounds) {
  const auto derive = [&](std::size_t index) {
    task.bound_y = bounds[index];
    return if_possible([&] { return rlwe::derive_parameters(task); });
  };
  const auto coarsest = derive(0);
  if (!coarsest) {
    return 0;
  }
  std::size_t degree = coarsest->degree;
  std::size_t primes = coarsest->primes.size() + 1;
  return last_affordable(bounds, [&](std::size_t index) {
    const auto finer = derive(index);
    if (finer && bounds[index - 1] < needed_units) {
      degree = is_vital(bounds, index) ? finer->degree : degree;
      primes = std::max(primes, finer->primes.size());
    }
    return finer && finer->degree == degree && finer->primes.size() <= primes;
  });
}

std::size_t finest_for_ring(rlwe::Parameters parameters, WeightBounds bounds) {
  return last_affordable(bounds, [&](std::size_t index) {
    parameters.bound_y = bounds[index];
    return if_possible([&] {
             rlwe::check_parameters(parameters);
             return parameters;
           }) &&
           rlwe::spare_bits(parameters) >= rlwe::least_spare_bits;
  });
}

// Decryption raises each entry to its weight, and then pays for one exponent of over 5,000 bits
// whatever the weights are. Beside that, the bits of a short row cost little.
std::size_t finest_for_paillier(std::size_t weights, WeightBounds bounds) {
  const std::int64_t most = weights <= 256 ? most_weight_units : std::int64_t{1} << 24;
  return last_affordable(bounds, [&](std::size_t index) { return bounds[index] <= most; });
}

// A digit triples the logarithm's work, though only for weights that use it. It is worth much while
// weights have fewer steps than values, and so cause most of a result's error.
std::size_t finest_for_pairing(double result_per_unit, std::int64_t bound_x, WeightBounds bounds) {
  constexpr std::int64_t quick_bound = std::int64_t{1} << 26;
  return last_affordable(bounds, [&](std::size_t index) {
    const std::int64_t so_far = bounds[index - 1];
    std::int64_t most = quick_bound;
    if (is_vital(bounds, index)) {
      most = pairing::Logarithm::largest_bound;
    } else if (so_far < std::max(needed_units, bound_x)) {
      most = pairing::Logarithm::slow_bound;
    }
    return result_per_unit * static_cast<double>(bounds[index]) <= static_cast<double>(most);
  });
}

}  // namespace fetool::functions
