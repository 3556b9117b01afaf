#pragma once

#include "core/schemes/grote/search.hpp"

// Moves a block to a new key, without its dead positions, and without anyone seeing a template.
// The server zeroes those positions and adds a pad; the provider decrypts the padded values and
// encrypts them anew; the server takes the pad off. A pad's seed serves one block, once.
namespace fetool::grote {

// The limbs of a padded diagonal. The pad spans all but one, so it is 2^58 times any coefficient,
// and yet their sum is far from wrapping around.
constexpr std::size_t padded_limbs = 4;

std::vector<ckks::Ciphertext> pad_block(const Scheme& scheme, const Block& block, const Seed& pad);

std::vector<ckks::Sample> reencrypt_block(const Scheme& scheme, const ckks::SecretKey& old_key,
                                          const ckks::SecretKey& new_key,
                                          const std::vector<ckks::Ciphertext>& padded,
                                          const Seed& randomness);

void unpad_block(const Scheme& scheme, std::vector<ckks::Sample>& diagonals, const Seed& pad);

}  // namespace fetool::grote
