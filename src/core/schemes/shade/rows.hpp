#pragma once

#include <span>

#include "core/base/memory.hpp"

namespace fetool::shade {

using Words = SecretBuffer<std::uint64_t>;
using WordSpan = std::span<std::uint64_t>;
using WordView = std::span<const std::uint64_t>;
using Counters = SecretBuffer<std::int64_t>;

// A row is some counters, packed into words as lanes of 16, 32 or 64 bits, and then a word for its
// tag, which is in the field. Rows add up lane by lane, and any words at all are a row.
class RowFormat {
 public:
  RowFormat() = default;
  // No sum of chosen rows has a counter of more than `largest` in size, which is below 2^59.
  RowFormat(std::size_t counters, std::int64_t largest);

  std::size_t counters() const { return counters_; }
  std::int64_t largest() const { return largest_; }
  std::size_t lane_bytes() const { return lane_bits_ / 8; }
  std::size_t words() const { return words_; }

  // These take any number of rows, as many on each side.
  void add(WordSpan rows, WordView others) const;
  void subtract(WordSpan rows, WordView others) const;
  // Adds all the rows to one.
  void add_all(WordSpan sum, WordView rows) const;
  // Adds those whose choice is `option`, without showing which they are.
  void add_chosen(WordSpan sum, WordView rows, std::span<const std::uint32_t> choices,
                  std::uint32_t option) const;

  // Of one word of counters.
  std::uint64_t add_lanes(std::uint64_t a, std::uint64_t b) const {
    return ((a & ~top_bits_) + (b & ~top_bits_)) ^ ((a ^ b) & top_bits_);
  }
  std::uint64_t subtract_lanes(std::uint64_t a, std::uint64_t b) const {
    return ((a | top_bits_) - (b & ~top_bits_)) ^ ((a ^ ~b) & top_bits_);
  }

  // For a lane that is still 0. It keeps the value's low bits.
  void set_lane(WordSpan packed, std::size_t lane, std::uint64_t value) const {
    const std::size_t bit = lane * lane_bits_;
    packed[bit / 64] |= (value & ~std::uint64_t{0} >> (64 - lane_bits_)) << bit % 64;
  }
  // The row's counters, as signed numbers.
  Counters lift(WordView row) const;

 private:
  void add_masked(std::uint64_t* row, const std::uint64_t* other, std::uint64_t mask) const;

  std::size_t counters_ = 0;
  std::int64_t largest_ = 0;
  std::size_t lane_bits_ = 0;
  std::size_t words_ = 0;
  std::uint64_t top_bits_ = 0;
};

}  // namespace fetool::shade
