#include "core/functions/row_span.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/math/ring/primes.hpp"

namespace fetool::functions {
namespace {

// The prefetcher follows about this many rows at once.
constexpr std::size_t rows_per_sum = 8;
// Below this many products, threads cost more than they save.
constexpr std::size_t products_per_task = std::size_t{1} << 20;

std::size_t first_nonzero(const RowSpan::Row& row) {
  return std::ranges::find_if(row, [](std::uint32_t entry) { return entry != 0; }) - row.begin();
}

}  // namespace

// The row, plus the multiples of the basis that make it 0 at every pivot.
RowSpan::Row RowSpan::remainder(const Row& row) const {
  const std::uint32_t prime = field_->prime();
  Row factors(round_up(rank(), kernels::lane_group), 0);
  std::vector<std::size_t> needed;
  for (std::size_t i = 0; i < rank(); ++i) {
    const Row& column = basis_[i].earlier_at_pivot;
    const std::uint32_t so_far = field_->dot(std::span(factors).first(column.size()), column);
    factors[i] = (2 * prime - so_far - row[pivot(i)]) % prime;
    if (factors[i] != 0) {
      needed.push_back(i);
    }
  }
  Row sum = row;
  const std::size_t tasks =
      std::clamp<std::size_t>(needed.size() * width() / products_per_task, 1, thread_count());
  const std::size_t part = round_up(divide_up(width(), tasks), kernels::lane_group);
  parallel_for(divide_up(width(), part), [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t start = task * part;
    std::array<const std::uint32_t*, rows_per_sum> terms{&sum[start]};
    Row weights(rows_per_sum, 1);
    for (auto next = needed.begin(); next != needed.end();) {
      std::size_t count = 1;
      for (; count < rows_per_sum && next != needed.end(); ++count, ++next) {
        terms[count] = &basis_[*next].row[start];
        weights[count] = factors[*next];
      }
      kernels::active().sum_multiples(&sum[start], terms.data(), weights.data(), count,
                                      std::min(part, width() - start), field_->modulus());
    }
  });
  return sum;
}

bool RowSpan::add(const Row& row) {
  if (rank() == entries_) {
    return false;
  }
  Row rest = remainder(row);
  const std::size_t first = first_nonzero(rest);
  if (first == rest.size()) {
    return false;
  }
  field_->scale(rest, rest, field_->constant(ring::inverse_mod(rest[first], field_->prime())));
  restore(std::move(rest));
  return true;
}

void RowSpan::restore(Row row) {
  const std::size_t first = first_nonzero(row);
  Row column(round_up(rank(), kernels::lane_group), 0);
  for (std::size_t j = 0; j < rank(); ++j) {
    column[j] = basis_[j].row.at(first);
  }
  basis_.push_back({std::move(row), first, std::move(column)});
}

// A row is 0 at the earlier pivots already, and adding it after the later rows clears theirs.
RowSpan RowSpan::fully_reduced() const {
  RowSpan reduced(field_, entries_);
  for (std::size_t index = rank(); index-- > 0;) {
    reduced.add(row(index));
  }
  return reduced;
}

}  // namespace fetool::functions
