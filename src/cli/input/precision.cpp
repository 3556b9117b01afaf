#include "cli/input/precision.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <gmpxx.h>

#include "core/base/text.hpp"

namespace fetool::input {

std::string written_in_full(std::string digits, std::int64_t exponent) {
  if (exponent >= 0) {
    digits.append(digits == "0" ? 0 : exponent, '0');
    return digits;
  }
  const std::int64_t sign = digits.starts_with('-') ? 1 : 0;
  digits.insert(sign, std::max<std::int64_t>(0, 1 + sign - exponent - std::ssize(digits)), '0');
  digits.insert(digits.size() + exponent, 1, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  digits.erase(digits.find_last_not_of('.') + 1);
  return digits;
}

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
  return written_in_full(value.get_str(), exponent_ * power + other.exponent_);
}

std::string Precision::format(std::int64_t units) const {
  return written_in_full(fmt::to_string(Int128{units} * digits_), exponent_);
}

void Precision::to_reals(std::span<const std::int64_t> units, std::span<double> reals) const {
  // One operation on two exact doubles is correctly rounded, and powers of ten are exact to 10^22.
  const bool is_exact = std::abs(exponent_) <= 22;
  const double power = *parse_real(fmt::format("1e{}", std::abs(exponent_)));
  for (std::size_t index = 0; index < units.size(); ++index) {
    const double digits = static_cast<double>(units[index]) * static_cast<double>(digits_);
    if (is_exact && std::abs(digits) < 0x1p53) {
      reals[index] = exponent_ < 0 ? digits / power : digits * power;
    } else {
      reals[index] = *parse_real(format(units[index]));
    }
  }
}

}  // namespace fetool::input
