#pragma once

#include <algorithm>
#include <string_view>

#include "core/base/memory.hpp"

// The entry-by-entry sum of several clients' vectors. It is the inner layer of the multi-input
// scheme of Abdalla, Catalano, Fiore, Gay and Ursu (2018), figure 3 of the FENTEC report D5.3: a
// client adds a one-time pad, and a key is the sum of some clients' pads. Here a pad is
// pseudorandom in the client's secret and a label.
//
// Vectors pass a block at a time. A block is a 64-bit check and then a word for each value, and
// blocks are added field by field, modulo the size of each. The check is linear in the values, and
// is padded as they are. It exposes blocks that do not belong together, but stops no forger.
namespace fetool::sum {

constexpr std::size_t block_values = std::size_t{1} << 16;

using Block = std::span<std::uint8_t>;

struct Parameters {
  std::size_t clients;
  std::size_t length;
  std::int64_t bound;  // On one client's values. clients * bound is below 2^63.

  // Every signed sum fits a word.
  std::size_t word_size() const { return clients * bound <= INT32_MAX ? 4 : 8; }
  std::size_t blocks() const { return divide_up(length, block_values); }
  std::size_t values_in(std::size_t block) const {
    return std::min(block_values, length - block * block_values);
  }
  std::size_t size_of(std::size_t block) const { return 8 + values_in(block) * word_size(); }
};

Seed client_secret(const Seed& master, std::size_t client);
// What a client's pad under one label expands from. Two vectors under it show their difference.
Seed pad_seed(const Seed& client_secret, std::string_view setup, std::string_view label);

// Block `index` of a ciphertext, from the values of that block.
SecretBytes encrypt_block(const Parameters& parameters, const Seed& pad, std::size_t index,
                          std::span<const std::int64_t> x);
// Block `index` of the key for the clients that have these pads.
SecretBytes key_block(const Parameters& parameters, std::span<const Seed> pads, std::size_t index);

// The two have one size.
void add_block(const Parameters& parameters, Block total, ByteView block);

// The sums, from the total of `count` clients' blocks and the key's block for them. False if the
// check fails or a sum is out of range.
[[nodiscard]] bool open_block(const Parameters& parameters, ByteView total, ByteView key,
                              std::size_t count, std::span<std::int64_t> sums);

}  // namespace fetool::sum
