#pragma once

#include <array>
#include <span>

#include "core/base/memory.hpp"

namespace fetool::pairing {

// A public positive number below 2^66 in digits -1, 0 and 1, as few as possible of them not zero.
class SignedDigits {
 public:
  constexpr explicit SignedDigits(Uint128 value) {
    for (; value > 1; value /= 2) {
      int digit = 0;
      if (value % 2 == 1) {
        digit = value % 4 == 1 || value == 3 ? 1 : -1;
        value = digit == 1 ? value - 1 : value + 1;
      }
      digits_[--first_] = digit;
    }
  }

  // Highest first, without the leading 1.
  constexpr std::span<const int> after_first() const { return std::span(digits_).subspan(first_); }

 private:
  std::array<int, 66> digits_{};
  std::size_t first_ = 66;
};

// Left-to-right exponentiation in any group, given the base and its inverse.
template <class Value, class Twice, class Combine>
Value raise(const SignedDigits& exponent, const Value& base, const Value& inverse, Twice twice,
            Combine combine) {
  Value result = base;
  for (const int digit : exponent.after_first()) {
    result = twice(result);
    if (digit != 0) {
      result = combine(result, digit > 0 ? base : inverse);
    }
  }
  return result;
}

}  // namespace fetool::pairing
