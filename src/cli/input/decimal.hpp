#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/memory.hpp"

namespace fetool::input {

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// A decimal number, exactly as it is written. It borrows its text.
class Decimal {
 public:
  // An optional sign, digits with an optional point, and an optional exponent.
  static std::optional<Decimal> parse(std::string_view text);

  bool negative() const { return negative_; }
  bool is_zero() const { return first_ == end_; }
  // The power of ten of the last digit that is not zero.
  std::int64_t lowest_power() const { return point_ - end_; }

  // floor(|value| / 10^power); nothing if that has more than 38 digits.
  std::optional<Uint128> truncated(std::int64_t power) const;
  std::strong_ordering compare_magnitude(const Decimal& other) const;

 private:
  // Digits are counted through both parts, and are 0 beyond them.
  unsigned digit(std::int64_t index) const;

  bool negative_ = false;
  std::string_view whole_;
  std::string_view fraction_;
  std::int64_t first_ = 0;  // The digits from first_ to end_ are the significant ones.
  std::int64_t end_ = 0;
  std::int64_t point_ = 0;  // How many digits precede the point, once the exponent has moved it.
};

}  // namespace fetool::input
