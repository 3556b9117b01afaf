#include "cli/input/precision.hpp"

#include <algorithm>
#include <cmath>

#include <gmpxx.h>

namespace fetool::input {

std::optional<Precision> Precision::parse(std::string_view text) {
  // With these limits, ten times any number of units times the step fits 38 digits.
  constexpr std::uint64_t most_digits = 999'999'999'999'999'999;
  constexpr std::int64_t most_exponent = 60;
  const auto step = Decimal::parse(text);
  if (!step || step->negative() || step->is_zero()) {
    return std::nullopt;
  }
  const auto digits = step->truncated(step->lowest_power());
  if (!digits || *digits > most_digits || std::abs(step->lowest_power()) > most_exponent) {
    return std::nullopt;
  }
  Precision precision;
  precision.digits_ = static_cast<std::uint64_t>(*digits);
  precision.exponent_ = step->lowest_power();
  precision.rounds_ = true;
  return precision;
}

double Precision::approximate_step() const {
  return static_cast<double>(digits_) * std::pow(10, exponent_);
}

std::string Precision::text() const {
  return format("1", 1);
}

std::optional<std::int64_t> Precision::units_of_magnitude(const Decimal& value) const {
  const auto has_digits_below = [&](std::int64_t power) {
    return !value.is_zero() && value.lowest_power() < power;
  };
  // One more digit than the step has is enough to see a half.
  const auto tenths = value.truncated(exponent_ - 1);
  if (!tenths || (!rounds_ && has_digits_below(0))) {
    return std::nullopt;
  }
  const std::uint64_t half = 5 * digits_;
  const Uint128 step = Uint128{2} * half;
  Uint128 units = *tenths / step;
  const Uint128 rest = *tenths - units * step;
  if (rest > half || (rest == half && (has_digits_below(exponent_ - 1) || units % 2 == 1))) {
    ++units;
  }
  return units <= INT64_MAX ? std::optional(static_cast<std::int64_t>(units)) : std::nullopt;
}

std::optional<std::int64_t> Precision::units_of_bound(std::string_view bound) const {
  const auto value = Decimal::parse(bound);
  return value && !value->negative() && !value->is_zero() ? units_of_magnitude(*value)
                                                          : std::nullopt;
}

std::optional<Precision> Precision::tenth() const {
  return parse(std::to_string(digits_) + 'e' + std::to_string(exponent_ - 1));
}

std::string Precision::format(std::string_view units, int power, const Precision& other) const {
  mpz_class value = mpz_class(std::string(units), 10) * other.digits_;
  for (int factor = 0; factor < power; ++factor) {
    value *= digits_;
  }
  if (value == 0) {
    return "0";
  }
  std::string text = mpz_class(abs(value)).get_str();
  const std::int64_t exponent = exponent_ * power + other.exponent_;
  if (exponent >= 0) {
    text.append(exponent, '0');
  } else {
    text.insert(0, std::max<std::int64_t>(0, 1 - exponent - std::ssize(text)), '0');
    text.insert(text.size() + exponent, 1, '.');
    text.erase(text.find_last_not_of('0') + 1);
    text.erase(text.find_last_not_of('.') + 1);
  }
  return value < 0 ? '-' + text : text;
}

}  // namespace fetool::input
