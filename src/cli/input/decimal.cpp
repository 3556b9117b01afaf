#include "cli/input/decimal.hpp"

#include <algorithm>

#include "cli/input/limits.hpp"

namespace fetool::input {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  return negative;
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  if (text.size() > limits::number_characters) {
    return std::nullopt;
  }
  Decimal value;
  value.negative_ = take_sign(text);
  value.whole_ = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    value.fraction_ = take_digits(text);
  }
  std::int64_t exponent = 0;
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool downward = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty()) {
      return std::nullopt;
    }
    // Beyond this, every exponent means the same: too large for any bound, or below any step.
    constexpr std::int64_t most_exponent = 1'000'000;
    for (const char letter : digits) {
      exponent = std::min(most_exponent, exponent * 10 + (letter - '0'));
    }
    exponent = downward ? -exponent : exponent;
  }
  value.end_ = std::ssize(value.whole_) + std::ssize(value.fraction_);
  if (!text.empty() || value.end_ == 0) {
    return std::nullopt;
  }
  value.point_ = std::ssize(value.whole_) + exponent;
  while (value.first_ < value.end_ && value.digit(value.first_) == 0) {
    ++value.first_;
  }
  while (value.first_ < value.end_ && value.digit(value.end_ - 1) == 0) {
    --value.end_;
  }
  return value;
}

unsigned Decimal::digit(std::int64_t index) const {
  if (index >= end_) {
    return 0;
  }
  const std::int64_t in_fraction = index - std::ssize(whole_);
  return (in_fraction < 0 ? whole_[index] : fraction_[in_fraction]) - '0';
}

std::optional<Uint128> Decimal::truncated(std::int64_t power) const {
  const std::int64_t stop = is_zero() ? first_ : point_ - power;
  if (stop - first_ > 38) {
    return std::nullopt;
  }
  Uint128 value = 0;
  for (std::int64_t index = first_; index < stop; ++index) {
    value = value * 10 + digit(index);
  }
  return value;
}

std::strong_ordering Decimal::compare_magnitude(const Decimal& other) const {
  if (is_zero() || other.is_zero()) {
    return end_ - first_ <=> other.end_ - other.first_;
  }
  auto order = point_ - first_ <=> other.point_ - other.first_;
  const std::int64_t digits = std::max(end_ - first_, other.end_ - other.first_);
  for (std::int64_t index = 0; index < digits && std::is_eq(order); ++index) {
    order = digit(first_ + index) <=> other.digit(other.first_ + index);
  }
  return order;
}

}  // namespace fetool::input
