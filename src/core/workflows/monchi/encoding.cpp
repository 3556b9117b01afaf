#include "core/workflows/monchi/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::monchi {
namespace {

// Appends the quantised vector times `factor`, and returns its squared length.
std::int32_t append_quantised(const Encoding& encoding, Rows& rows, std::span<const double> values,
                              std::int64_t factor) {
  const SecretBuffer<std::int64_t> integers = encoding.quantiser().quantise(values);
  const std::size_t first = rows.size();
  rows.resize(first + integers.size());
  std::int64_t squares = 0;
  for (std::size_t i = 0; i < integers.size(); ++i) {
    rows[first + i] = static_cast<std::int32_t>(factor * integers[i]);
    squares += integers[i] * integers[i];
  }
  return static_cast<std::int32_t>(squares);
}

double real_offset(const Encoding& encoding) {
  const double steps = encoding.threshold * encoding.scale;
  return std::floor(encoding.is_cosine() ? -steps * encoding.scale : steps * steps);
}

}  // namespace

std::int64_t Encoding::offset() const {
  return static_cast<std::int64_t>(real_offset(*this));
}

unsigned Encoding::score_bits() const {
  // Rounding moves each feature by at most a half.
  const double radius = scale * max_norm + std::sqrt(static_cast<double>(length)) / 2;
  const double least = (is_cosine() ? -1 : -4) * radius * radius + real_offset(*this);
  const double most = (is_cosine() ? radius * radius : 0) + real_offset(*this);
  const double magnitude = std::clamp(std::max(-least, most) + 2, 2.0, 0x1p200);
  return std::max(static_cast<unsigned>(std::ilogb(magnitude)) + 2, fss::SignGate::least_bits);
}

void Encoding::append_template(Rows& rows, std::span<const double> values) const {
  const std::int32_t squares = append_quantised(*this, rows, values, 1);
  if (!is_cosine()) {
    rows.push_back(squares);
    rows.push_back(1);
  }
}

void Encoding::append_probe(Rows& rows, std::span<const double> values) const {
  const std::int32_t squares = append_quantised(*this, rows, values, is_cosine() ? 1 : 2);
  if (!is_cosine()) {
    rows.push_back(-1);
    rows.push_back(-squares);
  }
}

}  // namespace fetool::monchi
