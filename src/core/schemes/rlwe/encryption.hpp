#pragma once

#include "core/schemes/rlwe/keys.hpp"

namespace fetool::rlwe {

// A batch of 1 to n vectors. Vector j lives in coefficient j of each ct_i; the other coefficients
// are dropped.
struct Ciphertext {
  // With its residues not yet set.
  Ciphertext(const Scheme& scheme, std::size_t vector_count);

  // For one prime: coefficient j of ct_i at i * count + j, then zeros up to a whole vector.
  ring::Residues entries(std::size_t limb) { return {&body[limb * limb_stride], limb_size}; }
  ring::ConstResidues entries(std::size_t limb) const {
    return {&body[limb * limb_stride], limb_size};
  }

  std::size_t count;
  std::size_t limb_size;
  std::size_t limb_stride;    // Leaves room to read a whole vector from any entry.
  Buffer<std::uint32_t> ct0;  // Evaluations.
  Buffer<std::uint32_t> body;
};

// `vectors` holds the batch, one vector after another. `randomness` must never be used again.
Ciphertext encrypt(const Scheme& scheme, const PublicKey& key,
                   std::span<const std::int32_t> vectors, const Seed& randomness,
                   random::Expansion expansion = random::quickest_expansion());

// The inner product of vector j with key k, at k * count + j. A key that does not fit the
// ciphertext is bad input, as far as the noise shows it.
SecretBuffer<std::int64_t> decrypt(const Scheme& scheme, const Ciphertext& ciphertext,
                                   std::span<const FunctionKey> keys);

}  // namespace fetool::rlwe
