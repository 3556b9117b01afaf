#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// What the schemes of functional encryption share beyond their cryptography: which rows of weights
// may be issued, which labels are used up, how weights are rounded, and which column is which.
namespace fetool::functions {

// A vector or a row of weights, in units of its step.
using Units = std::span<const std::int64_t>;

// How a row of weights lies over a plaintext.
struct Shape {
  std::size_t length = 0;   // Of one client's vector.
  std::size_t clients = 1;  // A row weighs their vectors end to end.
  bool quadratic = false;   // A row is a matrix, with a weight for each pair of entries.

  std::size_t entries() const { return clients * length; }
  std::size_t weights() const { return quadratic ? length * length : entries(); }
};

}  // namespace fetool::functions
