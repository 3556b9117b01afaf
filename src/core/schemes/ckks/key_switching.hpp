#pragma once

#include <map>

#include "core/schemes/ckks/encryption.hpp"

// Hybrid key switching (Han and Ki, 2020). A polynomial is cut into digits of a few primes each,
// and multiplied by the key modulo the special primes too, whose removal divides the noise.
//
// With P the product of the special primes, digit d's key encrypts P times the new secret modulo
// that digit's primes, and 0 modulo the others, plus an error. A digit is uniform below Q_d / 2 in
// size, the product of its primes. So after the division by P, a switch adds noise of deviation
// sigma sqrt(n / 12 * sum of (Q_d / P)^2), and that of a rescaling. P must be no less than any Q_d,
// unless a rescaling follows.
namespace fetool::ckks {

// A key is named by the odd power of X that its automorphism takes, or by this.
constexpr std::size_t relinearisation = 0;

// The power that brings slot j + steps to slot j.
std::size_t rotation(const Parameters& parameters, std::size_t steps);
std::size_t conjugation(const Parameters& parameters);

// A sample for each digit. It serves ciphertexts of up to as many limbs as the samples have.
using SwitchingKey = std::vector<Sample>;
using SwitchingKeys = std::map<std::size_t, SwitchingKey>;

SwitchingKey make_switching_key(const Context& context, const SecretKey& key, std::size_t name,
                                std::size_t limbs, const Seed& randomness);

// The operations that take keys. It borrows the context and the keys.
class Evaluator {
 public:
  Evaluator(const Context& context, const SwitchingKeys& keys) : context_(context), keys_(keys) {}

  const Context& context() const { return context_; }

  // Each of these adds the noise of one switch to each result, but for sum_slots.

  // Leaves two parts, however many there were.
  void relinearise(Ciphertext& ciphertext) const;
  // Relinearises, and rescales by one prime or more.
  Ciphertext reduce(Ciphertext ciphertext, std::size_t primes = 1) const;

  Ciphertext rotate(const Ciphertext& ciphertext, std::size_t steps) const;
  // The rotations by 0 to count - 1. They are hoisted: all share one cutting into digits.
  std::vector<Ciphertext> rotations(const Ciphertext& ciphertext, std::size_t count) const;
  // Slot j becomes the sum of the slots j, j + stride, ... before j + span. Both are powers of two.
  // Later rotations sum the noise of earlier ones, so it adds that of span / stride - 1 switches.
  void sum_slots(Ciphertext& ciphertext, std::size_t stride, std::size_t span) const;
  // Adds the conjugate, and doubles the scale.
  void keep_real_part(Ciphertext& ciphertext) const;

 private:
  using Parts = std::vector<Polynomial>;

  // For each key in turn, the two parts that decrypt to P times the polynomial times what that key
  // encrypts. They have the special primes, and are still to be divided by P.
  Parts switch_keys(const Polynomial& polynomial, const std::vector<std::size_t>& names) const;
  // Relinearises a product, and rescales it to `limbs`, by one division.
  void divide_product(Ciphertext& product, std::size_t limbs) const;
  std::vector<Ciphertext> substitute(const Ciphertext& ciphertext,
                                     const std::vector<std::size_t>& powers) const;

  const Context& context_;
  const SwitchingKeys& keys_;
};

}  // namespace fetool::ckks
