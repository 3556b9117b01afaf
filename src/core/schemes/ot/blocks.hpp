#pragma once

#include <span>
#include <vector>

#include "core/random/stream.hpp"
#include "core/schemes/ot/base.hpp"

// Arithmetic on strings of 128 bits, in constant time.
namespace fetool::ot {

constexpr std::size_t block_lanes = kernels::aes_batch;

// Bit k of block j changes places with bit j of block k.
void transpose(kernels::AesBatch& square);

// The sum of challenge[j] * column[j], plus the column's one further block, in the field of
// polynomials modulo x^128 + x^7 + x^2 + x + 1. Bit k of a block is the coefficient of x^k.
class ColumnHash {
 public:
  // The challenge is public.
  explicit ColumnHash(std::span<const Block> challenge);

  Block operator()(const Block* column) const;

 private:
  std::size_t blocks_;
  // For each power of x, the places in the challenge that have it.
  std::array<std::vector<std::uint32_t>, 128> places_;
};

void fill_blocks(random::Stream stream, std::span<Block> out);
random::Stream public_stream(const Digest& digest, std::uint16_t purpose, std::uint64_t index);

}  // namespace fetool::ot
