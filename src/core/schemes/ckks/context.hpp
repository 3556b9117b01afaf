#pragma once

#include <optional>

#include "core/math/ring/ring.hpp"
#include "core/schemes/ckks/encoder.hpp"

// The scheme of Cheon, Kim, Kim and Song (2017), in residue form.
namespace fetool::ckks {

// Each prime of the chain is just below 2^29, and so is the usual scale.
constexpr unsigned level_bits = 29;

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

// With no regard for security.
Parameters make_parameters(std::size_t degree, std::size_t chain_primes,
                           std::size_t special_primes);

// The least ring that holds such a chain at 128 bits of security by the standard's table, if any.
std::optional<Parameters> secure_parameters(std::size_t chain_primes);

// Evaluations, limb after limb: some first primes of the chain, and in keys the special ones too.
using Polynomial = Buffer<std::uint32_t>;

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
  // The scale that squaring and rescaling, over and over, keep close to the primes. From any
  // other, the gap doubles at each level.
  double steady_scale(std::size_t limbs) const;

  Polynomial encode(std::span<const Slot> slots, double scale, std::size_t limbs) const;

 private:
  Parameters parameters_;
  ring::Ring ring_;
  Encoder encoder_;
};

// The slots times `scale`, plus noise, are parts[0] + parts[1] s, and + parts[2] s^2 in a product
// that is not yet relinearised.
struct Ciphertext {
  std::vector<Polynomial> parts;
  std::size_t limbs = 0;
  double scale = 0;
};

}  // namespace fetool::ckks
