#include "cli/input/values.hpp"

#include <charconv>
#include <cmath>

#include "cli/input/limits.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

template <class Number>
bool parse_quickly(std::string_view word, Number& number) {
  const char* const end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number);
  return error == std::errc{} && stop == end && word.size() <= limits::number_characters;
}

}  // namespace

void Values::pick(const ColumnList& indices) {
  const Words all = std::exchange(words, {});
  picked_.clear();
  for (const std::size_t index : indices) {
    if (element) {
      picked_.insert(picked_.end(), item(index), item(index) + element->size);
    } else {
      words.push_back(all[index]);
    }
  }
  items = picked_;
}

// A value in the form that Decimal parses.
std::string_view Values::plain(std::size_t index) {
  const std::string_view word = element ? element->decimal(item(index), digits_[0]) : words[index];
  if (const auto spelt = speller.plain(word, style)) {
    return *spelt;
  }
  throw speller.fault(word, style).at(place_of(index));
}

std::int64_t Values::units(std::size_t index, const IntegerRange& range) {
  const std::string_view text = plain(index);
  const Decimal value = *Decimal::parse(text);
  if (std::is_gt(value.compare_magnitude(*Decimal::parse(range.bound)))) {
    throw bad_input("{}: {} is outside the bound of {} that setup fixed", place_of(index),
                    in_quotes(text), range.bound);
  }
  const auto magnitude = range.precision.units_of_magnitude(value);
  if (!magnitude) {
    throw bad_input("{}: {} is not a whole number", place_of(index), in_quotes(text))
        .with_hint("for decimals, give setup a step such as --precision 0.01");
  }
  return value.negative() ? -*magnitude : *magnitude;
}

bool Values::quick_real(std::size_t index, double& value) const {
  if (element) {
    value = element->real(item(index));
  }
  return element || (style.point == MarkMeaning::decimal && parse_quickly(words[index], value));
}

// Whole numbers that need no decimal arithmetic.
bool Values::quick_integer(std::size_t index, std::int64_t& value) const {
  if (!element) {
    const std::string_view word = words[index];
    return parse_quickly(word.substr(0, word.size() - (word.ends_with(".0") ? 2 : 0)), value);
  }
  const double number = element->real(item(index));
  value = std::abs(number) < 0x1p53 ? static_cast<std::int64_t>(number) : 0;
  return static_cast<double>(value) == number;
}

// Rounds in binary, where the value is so far from a tie that decimal arithmetic must agree.
bool Values::quick_units(std::size_t index, double step, std::int64_t& units) const {
  const bool is_narrow = element && element->kind == Element::Kind::real && element->size < 8;
  double value = 0;
  if (!quick_real(index, value) || (is_narrow && (element->size == 2 || step < 1e-30))) {
    return false;
  }
  const double steps = value / step;
  const double doubt = std::abs(steps) * (is_narrow ? 0x1p-23 : 0x1p-48) + 0x1p-30;
  units = doubt < 0.5 ? std::llrint(steps) : 0;
  return std::abs(steps - static_cast<double>(units)) + doubt < 0.5;
}

std::span<const double> Values::reals() {
  reals_.resize(size());
  for (std::size_t index = 0; index < reals_.size(); ++index) {
    if (double& value = reals_[index]; !quick_real(index, value) || !std::isfinite(value)) {
      const std::string_view text = plain(index);
      value = 0;
      // from_chars also refuses what is too small for a double, which is as good as 0.
      if (!parse_quickly(text, value) && Decimal::parse(text)->truncated(0) != 0) {
        throw bad_input("{}: {} is too large", place_of(index), in_quotes(text));
      }
    }
  }
  return reals_;
}

std::span<const std::int64_t> Values::integers(const IntegerRange& range) {
  const auto most = range.precision.units_of_bound(range.bound);
  if (!most) {
    throw usage_error("{} cannot be a bound at this precision", in_quotes(range.bound));
  }
  const bool rounds = range.precision.rounds();
  const double step = range.precision.approximate_step();
  // A value just past the bound can round to as many units as the bound does.
  const std::int64_t surely_within = *most - (rounds ? 1 : 0);
  integers_.resize(size());
  for (std::size_t index = 0; index < integers_.size(); ++index) {
    std::int64_t& value = integers_[index];
    const bool quick = rounds ? quick_units(index, step, value) : quick_integer(index, value);
    if (!quick || value > surely_within || value < -surely_within) {
      value = units(index, range);
    }
  }
  return integers_;
}

}  // namespace fetool::input
