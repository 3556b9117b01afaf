#pragma once

#include "core/schemes/ckks/key_switching.hpp"

// Polynomials of a ciphertext, which should be at Context::steady_scale.
namespace fetool::ckks {

// The sum of series[k] T_k(x), for slots in [-1, 1], at the scale asked for. A series of up to
// 2^d terms takes d levels, the least possible (Bossuat, Mouchet, Troncoso-Pastoriza and Hubaux,
// 2021), and about 2^(d/2 + 1) key switches. Noise in x is multiplied by the slope of the series.
// So is each rescaling's, by the slope in the T_k that it leaves. Outside [-1, 1] the T_k grow as
// fast as (2x)^k, and overflow.
Ciphertext evaluate_series(const Evaluator& evaluator, Ciphertext x, std::span<const double> series,
                           double scale);

// x^exponent, in ceil(log2(exponent)) levels. It multiplies the relative error of x by the
// exponent, and a result that is not well above the noise of a rescaling is lost in it.
Ciphertext raise(const Evaluator& evaluator, Ciphertext x, std::size_t exponent);

}  // namespace fetool::ckks
