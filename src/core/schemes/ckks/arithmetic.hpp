#pragma once

#include <array>

#include "core/schemes/ckks/context.hpp"

// What can be done to ciphertexts without a key. Scales are tracked exactly, and never matched by
// rounding one to another. An operand with more limbs than the result is cut short, which is free.
namespace fetool::ckks {

// A two-part ciphertext whose residues lie elsewhere, such as in a mapped file.
struct CiphertextView {
  std::array<ring::ConstResidues, 2> parts;
  double scale;
};

CiphertextView view_of(const Ciphertext& ciphertext);

// With no noise, and no secrecy.
Ciphertext make_zero(const Context& context, std::size_t limbs, double scale);

// sum += weight * term. Unless their scales are equal, that of the sum must be so much the larger
// that rounding weight * sum.scale / term.scale does no harm: at the 2^20 that is required,
// it moves the weight by 2^-21. The term's noise is multiplied by the weight.
void add_multiple(const Context& context, Ciphertext& sum, const Ciphertext& term, double weight);
// Adds `value` to every slot, to within 1 / (2 scale).
void add_constant(const Context& context, Ciphertext& sum, double value);

// The sum of weights[k] * terms[k], at a far larger scale than theirs. Each weight is rounded to a
// multiple of its term's scale over `scale`.
Ciphertext combine(const Context& context, std::span<const CiphertextView> terms,
                   std::span<const double> weights, std::size_t limbs, double scale);

// The sum of a[k] * b[k], in three parts. All the products must have one scale. In a slot,
// (x + e)(y + f) is off by x f + y e + e f, and multiplying adds no noise of its own.
Ciphertext inner_product(const Context& context, std::span<const CiphertextView> a,
                         std::span<const CiphertextView> b, std::size_t limbs);
Ciphertext multiply(const Context& context, const Ciphertext& a, const Ciphertext& b);

// The product with plain slots, encoded at whatever scale gives the result this one. Encoding
// errs by sqrt(n / 24) over that scale in a slot, which the ciphertext's own slot multiplies.
Ciphertext multiply_plain(const Context& context, const CiphertextView& ciphertext,
                          std::span<const Slot> slots, std::size_t limbs, double scale);

// Divides by the primes past the first `limbs`, rounding to the nearest. That divides the noise
// too, and adds r0 + r1 s for the two parts' rounding errors, of variance 1/12 each: a deviation of
// sqrt((1 + 2n/3) / 12). At n = 16384 that is 30, or 2^-17.6 in a slot at scale 2^29.
void rescale(const Context& context, Ciphertext& ciphertext, std::size_t limbs);

// The same for polynomials that have `chain_limbs` of the chain, and perhaps the special primes.
void divide_by_tail(const Context& context, std::span<Polynomial> polynomials, std::size_t limbs,
                    std::size_t chain_limbs);

}  // namespace fetool::ckks
