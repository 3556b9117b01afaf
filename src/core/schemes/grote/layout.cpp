#include "core/schemes/grote/layout.hpp"

#include <algorithm>
#include <bit>

namespace fetool::grote {

std::size_t feature_pairs(std::size_t length) {
  return std::bit_ceil(divide_up(length, 2));
}

Layout::Layout(const Parameters& parameters)
    : slots(parameters.ckks.slots()),
      diagonals(parameters.diagonals),
      groups(feature_pairs(parameters.length) / diagonals),
      stride(slots / groups),
      block_size(std::min(stride, parameters.grid)),
      sheet_size(std::min(slots, parameters.grid)),
      sheets(parameters.grid / sheet_size),
      columns(parameters.columns()) {}

std::size_t Layout::row_slot(std::size_t row) const {
  const std::size_t start = row * columns;
  return (start % sheet_size + slots - start / sheet_size) % slots;
}

std::size_t Layout::column_slot(std::size_t column) const {
  const std::size_t place = column == 0 ? columns : column;
  return place <= columns / 2 ? place : place + columns / 2;
}

}  // namespace fetool::grote
