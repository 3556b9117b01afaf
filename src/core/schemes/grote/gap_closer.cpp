#include "core/schemes/grote/gap_closer.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace fetool::grote {

GapCloser::GapCloser(const Layout& layout)
    : layout_(layout),
      encoder_(2 * layout.slots),
      rows_(2 * layout.block_size * layout.groups * layout.diagonals) {}

std::size_t GapCloser::cell(std::size_t nth, std::size_t slot, std::size_t diagonal) const {
  const std::size_t row = (first_row_ + nth) % (2 * layout_.block_size);
  return row * layout_.groups * layout_.diagonals + layout_.pair_at(slot + diagonal);
}

void GapCloser::add(std::span<const std::uint32_t> live, const Give& give) {
  if (has_full_block()) {
    throw std::logic_error("a full block has not been taken");
  }
  if (live.empty()) {
    return;
  }
  if (std::ranges::adjacent_find(live, std::greater_equal()) != live.end() ||
      live.back() >= layout_.block_size) {
    throw bad_input("the live places of a block must rise, and be below {}", layout_.block_size);
  }
  // A position has each of its pairs in one slot of one diagonal, so no two tasks share a cell.
  parallel_for(layout_.diagonals, [&](std::size_t diagonal, std::size_t /*worker*/) {
    const ckks::WideSlots slots = encoder_.decode(give(diagonal));
    for (std::size_t index = 0; index < live.size(); ++index) {
      for (std::size_t slot = live[index]; slot < layout_.slots; slot += layout_.stride) {
        rows_[cell(waiting_ + index, slot, diagonal)] = slots[slot];
      }
    }
  });
  waiting_ += live.size();
}

std::size_t GapCloser::take(const Take& take) {
  const std::size_t count = std::min(waiting_, layout_.block_size);
  parallel_for(layout_.diagonals, [&](std::size_t diagonal, std::size_t /*worker*/) {
    ckks::WideSlots slots(layout_.slots, ckks::WideSlot{});
    for (std::size_t place = 0; place < count; ++place) {
      for (std::size_t slot = place; slot < layout_.slots; slot += layout_.stride) {
        slots[slot] = rows_[cell(place, slot, diagonal)];
      }
    }
    take(diagonal, encoder_.encode(slots));
  });
  first_row_ += count;
  waiting_ -= count;
  return count;
}

}  // namespace fetool::grote
