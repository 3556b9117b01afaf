#pragma once

#include <optional>

#include "core/base/bytes.hpp"
#include "core/schemes/ckks/context.hpp"

// Keys, encryption and decryption.
namespace fetool::ckks {

using SecretPolynomial = SecretBuffer<std::uint32_t>;

// A uniform ternary polynomial, over all the ring's primes, prepared as a factor.
struct SecretKey {
  SecretKey(const Context& context, const Seed& seed);

  SecretPolynomial prepared;
};

// An encryption under the secret key. Its second part comes from a public seed, and so need not
// be stored or sent. It is (m + e - a s, a), so its noise is that of one error, 3.2.
struct Sample {
  std::size_t limbs = 0;  // Of the chain. The special primes follow in a switching key.
  Seed seed;
  Polynomial body;
  Polynomial mask;
  // In place of those two, for a switching key that serves once: the body as it is stored.
  std::optional<ByteReader> packed;
};

// Fills in the mask, from the seed and the size of the body.
void expand_mask(const Context& context, Sample& sample);
void expand_mask_limb(const Context& context, const Sample& sample, std::size_t index,
                      ring::Residues out);

// Wherever randomness is taken, it must be a seed that serves nothing else.

// Encrypts a plaintext of integer coefficients plus, unless it is empty, one of evaluations.
// `extended` adds the special primes.
Sample encrypt_sample(const Context& context, const SecretKey& key, std::size_t limbs,
                      bool extended, std::span<const std::int64_t> coefficients,
                      ring::ConstResidues evaluations, const Seed& randomness);

// A sample of 0.
Sample make_public_key(const Context& context, const SecretKey& key, const Seed& randomness);

// With the public key (b, a) and a ternary u: (b u + e0 + m, a u + e1). The noise is e u + e0 + e1
// s, of deviation sigma sqrt(4n/3 + 1). At n = 16384 that is 473, or 2^-13.6 in a slot at scale
// 2^29.
Ciphertext encrypt(const Context& context, const Sample& public_key, std::span<const Slot> slots,
                   double scale, const Seed& randomness);

// The plaintext with its noise, as evaluations. With its ciphertext, this gives away the key.
SecretPolynomial decrypt_raw(const Context& context, const SecretKey& key,
                             const Ciphertext& ciphertext);
// So do these slots. Only decisions drawn from them may leave the process.
Slots decrypt(const Context& context, const SecretKey& key, const Ciphertext& ciphertext);

// The seeds of many independent pieces of work, from one.
Seed derive_seed(const Seed& seed, std::uint64_t index);

}  // namespace fetool::ckks
