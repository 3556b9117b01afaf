#include "core/protocols/monchi/encoding.hpp"

namespace fetool::monchi {
namespace {

// Appends the quantised vector times `factor`, and returns its squared length.
std::int32_t append_quantised(const Encoding& encoding, Rows& rows, std::span<const double> values,
                              embedding::Side side, std::int64_t factor) {
  const embedding::QuantisedVector rounded = encoding.quantise(values, side);
  encoding.check_rounding(values, rounded);
  const std::size_t first = rows.size();
  rows.resize(first + values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    rows[first + i] = static_cast<std::int32_t>(factor * rounded.integers[i]);
  }
  return static_cast<std::int32_t>(rounded.squares);
}

}  // namespace

void Encoding::append_template(Rows& rows, std::span<const double> values) const {
  const std::int32_t squares = append_quantised(*this, rows, values, embedding::Side::enrolled, 1);
  if (is_euclidean()) {
    rows.push_back(squares);
    rows.push_back(1);
  }
}

void Encoding::append_probe(Rows& rows, std::span<const double> values) const {
  const std::int32_t squares =
      append_quantised(*this, rows, values, embedding::Side::probe, is_euclidean() ? 2 : 1);
  if (is_euclidean()) {
    rows.push_back(-1);
    rows.push_back(-squares);
  }
}

}  // namespace fetool::monchi
