#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/input/decimal.hpp"

namespace fetool::input {

// The signed decimal integer `digits` times 10^exponent, with no exponent and no trailing zeros.
std::string written_in_full(std::string digits, std::int64_t exponent);

// The step to which a scheme over the integers rounds users' numbers. A "unit" is one step. All
// arithmetic is exact and decimal.
class Precision {
 public:
  // Whole numbers only: a fraction is an error, and nothing is rounded.
  Precision() = default;
  // A positive decimal such as "0.01", "0.25", "1e-3" or "5"; nothing if `text` is not one.
  static std::optional<Precision> parse(std::string_view text);

  bool operator==(const Precision&) const = default;
  bool rounds() const { return rounds_; }
  // The step, in a form that parse accepts.
  std::string text() const;

  // The most units that a value within the positive decimal `bound` can round to. Nothing if
  // `bound` is no such number, is a fraction where nothing rounds, or passes 2^63 - 1 units.
  std::optional<std::int64_t> units_of_bound(std::string_view bound) const;

  // A step ten times as fine; nothing if parse would not accept it.
  std::optional<Precision> tenth() const;

  // The signed decimal integer `units`, of any size, times step^power and the step of `other`,
  // written out in full with no exponent and no trailing zeros.
  std::string format(std::string_view units, int power, const Precision& other) const;
  std::string format(std::string_view units, int power) const { return format(units, power, {}); }
  std::string format(std::int64_t units) const;
  // The double that is nearest to each number of units.
  void to_reals(std::span<const std::int64_t> units, std::span<double> reals) const;

  // The nearest number of units to |value|, with ties to even. Nothing if that passes 2^63 - 1, or
  // if `value` is a fraction where nothing rounds.
  std::optional<std::int64_t> units_of_magnitude(const Decimal& value) const;

  // The step to within a few parts in 10^16.
  double approximate_step() const;

 private:
  // The step is digits_ * 10^exponent_.
  std::uint64_t digits_ = 1;
  std::int64_t exponent_ = 0;
  bool rounds_ = false;
};

}  // namespace fetool::input
