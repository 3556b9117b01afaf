#include "core/schemes/ot/blocks.hpp"

#include <algorithm>
#include <bit>

namespace fetool::ot {
namespace {

// A block in one register.
using Halves [[gnu::vector_size(16)]] = std::uint64_t;

Block times_x(Block value) {
  return {value.low << 1 ^ (0x87 & (0 - (value.high >> 63))), value.high << 1 | value.low >> 63};
}

}  // namespace

// Exchanges the two off-diagonal quarters of ever smaller squares.
void transpose(kernels::AesBatch& square) {
  for (std::size_t row = 0; row < 64; ++row) {
    std::swap(square[row].high, square[row + 64].low);
  }
  std::uint64_t mask = 0xffffffff;
  for (std::size_t size = 32; size > 0; size /= 2, mask ^= mask << size) {
    for (std::size_t row = 0; row < square.size(); row = (row + size + 1) & ~size) {
      const auto upper = std::bit_cast<Halves>(square[row]);
      const auto lower = std::bit_cast<Halves>(square[row + size]);
      const Halves change = ((upper >> size) ^ lower) & mask;
      square[row] = std::bit_cast<Block>(upper ^ (change << size));
      square[row + size] = std::bit_cast<Block>(lower ^ change);
    }
  }
}

ColumnHash::ColumnHash(std::span<const Block> challenge) : blocks_(challenge.size()) {
  for (std::size_t power = 0; power < places_.size(); ++power) {
    std::vector<std::uint32_t>& places = places_[power];
    places.resize(blocks_);
    std::size_t count = 0;
    for (std::uint32_t j = 0; j < blocks_; ++j) {
      places[count] = j;
      count += bit_of(challenge[j], power);
    }
    places.resize(count);
  }
}

// By Horner's rule, which needs no carry-less multiplication.
Block ColumnHash::operator()(const Block* column) const {
  Block hash{};
  for (std::size_t power = places_.size(); power-- > 0;) {
    Halves sum{};
#pragma GCC unroll 4
    for (const std::uint32_t place : places_[power]) {
      sum ^= std::bit_cast<Halves>(column[place]);
    }
    hash = times_x(hash) ^ std::bit_cast<Block>(sum);
  }
  return hash ^ column[blocks_];
}

void fill_blocks(random::Stream stream, std::span<Block> out) {
  stream.fill({reinterpret_cast<std::uint8_t*>(out.data()), out.size_bytes()});
}

random::Stream public_stream(const Digest& digest, std::uint16_t purpose, std::uint64_t index) {
  Seed seed;
  std::ranges::copy(digest, seed.begin());
  return {seed, purpose, index};
}

}  // namespace fetool::ot
