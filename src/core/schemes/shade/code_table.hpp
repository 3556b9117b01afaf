#pragma once

#include <vector>

#include "core/biometrics/iris.hpp"
#include "core/schemes/shade/table.hpp"

namespace fetool::shade {

// For codes of bits with a mask. Each position is one choice of three: masked, 0 or 1. As two free
// bits, it could be both 0 and 1, and count twice toward the overlap. The counters are the bits
// that agree at each rotation, and then those that differ.
//
// A track runs along one row of the code, for one bit of its cells and one value. It has a 1 where
// the enrolled bit is valid and has that value, and goes on round both ends. So the row of a live
// bit is a window on the track of its own value, and one on the other's.
class CodeTable final : public Table {
 public:
  CodeTable(iris::Shape shape, std::size_t shifts);

  Share tabulate(const iris::Template& enrolled, const Seed& alpha_seed) const;
  static Choices choose(const iris::Template& live);
  // From the least rotation of the live code to the greatest.
  std::vector<iris::Comparison> compare(const Counters& sum) const;

  void write_rows(const Share& share, const ot::Batch& batch, std::uint32_t option,
                  WordSpan rows) const override;

 private:
  // The lane at which a position's window starts, on the track of the value 0.
  std::size_t window_of(std::size_t position) const;

  iris::Shape shape_;
  std::size_t rotations_;
  std::size_t track_;  // Its length. That of the value 1 follows that of 0.
};

}  // namespace fetool::shade
