#pragma once

#include "core/schemes/ckks/key_switching.hpp"

// Polynomials of a ciphertext, which should be at Context::steady_scale.
namespace fetool::ckks {

// The sum of series[k] T_k(x), for slots in [-1, 1], at the scale asked for. A series of up to
// 2^d terms takes d levels, the least possible (Bossuat, Mouchet, Troncoso-Pastoriza and Hubaux,
// 2021), and about 2^(d/2 + 1) key switches.
Ciphertext evaluate_series(const Evaluator& evaluator, Ciphertext x, std::span<const double> series,
                           double scale);

// x^exponent, in ceil(log2(exponent)) levels.
Ciphertext raise(const Evaluator& evaluator, Ciphertext x, std::size_t exponent);

}  // namespace fetool::ckks
