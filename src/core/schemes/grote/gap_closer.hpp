#pragma once

#include <functional>

#include "core/schemes/ckks/wide_encoder.hpp"
#include "core/schemes/grote/layout.hpp"

namespace fetool::grote {

// Moves the live positions of a gallery's blocks, in their order, into blocks without gaps. It
// works on the plaintexts of diagonals and is linear in them, so it serves alike for padded
// templates and for their pads. It holds two blocks' slots at most.
class GapCloser {
 public:
  // Each is called once for every diagonal, on many threads.
  using Give = std::function<ckks::WideCoefficients(std::size_t diagonal)>;
  using Take = std::function<void(std::size_t diagonal, const ckks::WideCoefficients&)>;

  explicit GapCloser(const Layout& layout);

  // Positions that have been added and not yet taken.
  std::size_t waiting() const { return waiting_; }
  bool has_full_block() const { return waiting_ >= layout_.block_size; }

  // The next old block, once any full block is taken. Bad input unless `live` are places in a
  // block, in rising order.
  void add(std::span<const std::uint32_t> live, const Give& give);
  // The next new block, with as many of the waiting positions as it holds. Returns their number.
  std::size_t take(const Take& take);

 private:
  // Where rows_ has the pair that this slot of this diagonal holds, for the nth waiting position.
  std::size_t cell(std::size_t nth, std::size_t slot, std::size_t diagonal) const;

  Layout layout_;
  ckks::WideEncoder encoder_;
  // A circle of two blocks' positions, each a row of its pairs of features.
  ckks::WideSlots rows_;
  std::size_t first_row_ = 0;
  std::size_t waiting_ = 0;
};

}  // namespace fetool::grote
