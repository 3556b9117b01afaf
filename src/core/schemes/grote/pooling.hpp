#pragma once

#include <optional>

#include "core/schemes/grote/scheme.hpp"

namespace fetool::grote {

// The scores of a grid, or what has been made of them. A sheet with nobody in it is absent.
using Sheets = std::vector<std::optional<ckks::Ciphertext>>;

// Sums the rows and the columns into the slots that Layout gives them, and zeroes all others.
// Rescales by `primes`, to `scale`. A pool has the noise of its members and of as many key
// switches, and a slot that is zeroed keeps that of the rescaling, and its sum times the mask's
// rounding.
ckks::Ciphertext pool(const Scheme& scheme, const ckks::Evaluator& evaluator, const Sheets& sheets,
                      std::size_t primes, double scale);

// The scale at which compare_pools takes the pools' sums.
double comparison_scale(const Scheme& scheme, const Comparison& comparison);

// Near 1 where a sum passes the threshold's power, and near 0 where it does not. A sum above
// Comparison::range, which takes two hits, turns the slots to noise.
ckks::Ciphertext compare_pools(const ckks::Evaluator& evaluator, const Comparison& comparison,
                               std::span<const double> step, ckks::Ciphertext sums, double scale);

}  // namespace fetool::grote
