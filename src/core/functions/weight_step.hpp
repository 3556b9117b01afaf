#pragma once

#include <span>

#include "core/schemes/rlwe/parameters.hpp"

// How fine a step each scheme affords its weights. The candidates are the values' step and each
// tenth of the one before, so that a weight which one of them holds exactly stays exact. `bounds`
// has the bound on weights in units of each, and a function returns the index of its choice. Where
// even the first is too much for the scheme, that is 0, and the scheme will say why.
namespace fetool::functions {

using WeightBounds = std::span<const std::int64_t>;

// Finer than this, a step would start to keep the noise in the last digits of a double.
constexpr std::int64_t most_weight_units = 100'000'000'000'000;

// For a ring that is yet to be derived. The task's own bound_y is ignored.
std::size_t finest_for_rlwe(rlwe::Task task, WeightBounds bounds);
// For a ring that the user chose.
std::size_t finest_for_ring(rlwe::Parameters parameters, WeightBounds bounds);

std::size_t finest_for_paillier(std::size_t weights, WeightBounds bounds);

// A result is at most `result_per_unit` times the bound on weights.
std::size_t finest_for_pairing(double result_per_unit, std::int64_t bound_x, WeightBounds bounds);

}  // namespace fetool::functions
