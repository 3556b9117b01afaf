#pragma once

#include <optional>

#include "core/math/ring/ring.hpp"
#include "core/schemes/ckks/encoder.hpp"

// The scheme of Cheon, Kim, Kim and Song (2017), in residue form. Section 2.1.1 of the Grote paper
// states it. Polynomials are modulo X^n + 1. The secret s is uniform on -1, 0 and 1, so each of its
// coefficients has variance 2/3, and errors have deviation sigma = 3.2.
//
// These headers give noise as the deviation of a coefficient. A slot is a sum of n coefficients
// times roots of unity, so a deviation d there is one of d sqrt(n / 2) / scale in a slot's real
// part. Noise that is a product, such as e s, has longer tails than a Gaussian.
namespace fetool::ckks {

// The usual scale is 2^29, and a prime that divides a square must be just below it.
constexpr unsigned level_bits = 29;
// Key switching cuts the chain into this many digits. With fewer the special primes take too much
// of the modulus, and with more the keys grow too large to be of use.
constexpr std::size_t least_digits = 3;
constexpr std::size_t most_digits = 5;

// The ring of a setup, as it is stored.
struct Parameters {
  std::size_t degree = 0;
  // A ciphertext lives modulo the first few of these. Rescaling drops the last of them.
  std::vector<std::uint32_t> chain;
  // Key switching works modulo these too, on digits of as many primes of the chain.
  std::vector<std::uint32_t> special;

  std::size_t slots() const { return degree / 2; }
  double modulus_bits() const;
  bool operator==(const Parameters&) const = default;
};

// With no regard for security: the largest primes of these numbers of bits.
Parameters parameters_of_widths(std::size_t degree, std::vector<unsigned> chain_bits,
                                const std::vector<unsigned>& special_bits);
// The same, with level_bits for each prime of the chain and 30 for each special one.
Parameters make_parameters(std::size_t degree, std::size_t chain_primes,
                           std::size_t special_primes);

// The least ring that holds such a chain and costs 2^128 gates to break, if any does.
std::optional<Parameters> secure_parameters(std::size_t chain_primes);

// Evaluations, limb after limb: some first primes of the chain, and in keys the special ones too.
using Polynomial = Buffer<std::uint32_t>;

// The tables that go with a ring: a transform for each prime, and the encoder. All are public.
class Context {
 public:
  explicit Context(Parameters parameters);

  const Parameters& parameters() const { return parameters_; }
  const Encoder& encoder() const { return encoder_; }
  // Over the chain, then the special primes.
  const ring::Ring& ring() const { return ring_; }
  std::size_t degree() const { return parameters_.degree; }
  std::size_t slots() const { return parameters_.slots(); }
  std::size_t top() const { return parameters_.chain.size(); }
  std::size_t special_limbs() const { return parameters_.special.size(); }

  // Which of the ring's primes limb `index` has, when `limbs` of the chain come first.
  std::size_t prime_of(std::size_t index, std::size_t limbs) const {
    return index < limbs ? index : top() + index - limbs;
  }
  // What rescaling from `from` limbs to `to` divides by.
  double divisor(std::size_t from, std::size_t to) const;
  // The scale that squaring and rescaling, over and over, keep close to the primes: the one whose
  // square, over the prime that is dropped, is that of one limb fewer. From any other, the gap
  // doubles at each level.
  double steady_scale(std::size_t limbs) const;

  // Public slots, as a plaintext of this many limbs. Encoder::encode has the bounds.
  Polynomial encode(std::span<const Slot> slots, double scale, std::size_t limbs) const;

 private:
  Parameters parameters_;
  ring::Ring ring_;
  Encoder encoder_;
};

// The slots times `scale`, plus noise, are parts[0] + parts[1] s, and + parts[2] s^2 in a product
// that is not yet relinearised. That sum must stay below half the product of its `limbs` primes,
// which it does if the largest slot times `scale` does.
struct Ciphertext {
  std::vector<Polynomial> parts;
  std::size_t limbs = 0;
  double scale = 0;
};

}  // namespace fetool::ckks
