#include "core/schemes/ot/pads.hpp"

#include <algorithm>

#include "core/schemes/ot/blocks.hpp"

namespace fetool::ot {

void Plan::add(std::size_t count, std::uint32_t options) {
  for (const std::size_t end = choices + count; choices < end;) {
    const Batch& batch =
        batches.emplace_back(choices, std::min(block_lanes, end - choices), options, blocks);
    choices += batch.count;
    blocks += batch.bits();
  }
}

SecretBuffer<Block> Plan::bits_of(std::span<const std::uint32_t> chosen) const {
  SecretBuffer<Block> bits(blocks);
  std::ranges::fill(bits, Block{});
  for (const Batch& batch : batches) {
    for (std::size_t bit = 0; bit < batch.bits(); ++bit) {
      Block& block = bits[batch.first_block + bit];
      for (std::size_t lane = 0; lane < batch.count; ++lane) {
        const std::uint64_t value = chosen[batch.first + lane] >> bit & 1;
        (lane < 64 ? block.low : block.high) |= value << lane % 64;
      }
    }
  }
  return bits;
}

Pads::Pads(const Transfers& transfers, const Batch& batch, std::uint16_t message, std::size_t words)
    : transfers_(transfers),
      batch_(batch),
      words_(words),
      scratch_(2 + batch.bits()),
      pads_(batch.count * words) {
  std::vector<Block> keys(divide_up(words, 2) * batch.bits());
  fill_blocks(public_stream(transfers.digest, message, 1 + batch.first_block), keys);
  schedules_.resize(keys.size());
  std::ranges::transform(keys, schedules_.begin(), kernels::expand_aes_key);
}

std::span<const std::uint64_t> Pads::of_option(std::uint32_t option) {
  std::array<std::uint32_t, block_lanes> same{};
  same.fill(option);
  return make(option, same);
}

std::span<const std::uint64_t> Pads::of_choices(std::span<const std::uint32_t> chosen) {
  return make(0, chosen);
}

// The kernel gives P(z) + z for z = key + tweak, which differs from H by the tweak alone.
std::span<const std::uint64_t> Pads::make(std::uint32_t sides,
                                          std::span<const std::uint32_t> options) {
  Lanes& sum = scratch_[0];
  Lanes& term = scratch_[1];
  const std::span<Lanes> tweaked = std::span(scratch_).subspan(2);
  for (std::size_t bit = 0; bit < tweaked.size(); ++bit) {
    const std::size_t block = batch_.first_block + bit;
    tweaked[bit] = transfers_.keys[sides >> bit & 1][block];
    for (std::size_t lane = 0; lane < batch_.count; ++lane) {
      tweaked[bit][lane] = tweaked[bit][lane] ^ Block { block *block_lanes + lane, options[lane] };
    }
  }
  auto schedule = schedules_.begin();
  for (std::size_t word = 0; word < words_; word += 2) {
    sum = tweaked[0];
    kernels::aes_hash(sum, *schedule++);
    for (const Lanes& input : tweaked.subspan(1)) {
      term = input;
      kernels::aes_hash(term, *schedule++);
      std::ranges::transform(sum, term, sum.begin(), std::bit_xor());
    }
    const std::size_t last = std::min(word + 1, words_ - 1);
    for (std::size_t lane = 0; lane < batch_.count; ++lane) {
      pads_[lane * words_ + last] = sum[lane].high;
      pads_[lane * words_ + word] = sum[lane].low;
    }
  }
  return pads_;
}

}  // namespace fetool::ot
