#pragma once

#include <memory>
#include <vector>

#include "core/math/ring/prime_ring.hpp"

namespace fetool::functions {

// The span of some rows modulo a prime, by Gaussian elimination. Each row of its basis has a pivot,
// which is its first entry that is not 0. It is 1 there, and 0 at the pivots of all earlier rows.
// So adding a row changes no other, and costs rank * width products. Time shows where rows are 0.
class RowSpan {
 public:
  using Field = std::shared_ptr<const ring::PrimeRing>;
  using Row = SecretBuffer<std::uint32_t>;

  RowSpan(Field field, std::size_t entries) : field_(std::move(field)), entries_(entries) {}

  // A row is its entries, and then zeros up to a whole number of the kernels' lanes.
  std::size_t width() const { return round_up(entries_, kernels::lane_group); }
  std::size_t rank() const { return basis_.size(); }
  const Row& row(std::size_t index) const { return basis_[index].row; }
  std::size_t pivot(std::size_t index) const { return basis_[index].pivot; }

  // False, with nothing changed, if the row is in the span already.
  bool add(const Row& row);
  // Appends the next row of a basis that add() once made.
  void restore(Row row);

  // The same span, with each row 0 at the pivots of all the others.
  RowSpan fully_reduced() const;

 private:
  struct BasisRow {
    Row row;
    std::size_t pivot;
    Row earlier_at_pivot;  // Entry j is what row j has at this row's pivot.
  };
  Row remainder(const Row& row) const;

  Field field_;
  std::size_t entries_;
  std::vector<BasisRow> basis_;
};

}  // namespace fetool::functions
