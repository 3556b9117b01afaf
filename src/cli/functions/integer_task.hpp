#pragma once

#include <functional>

#include "cli/commands/call.hpp"
#include "cli/input/vector_reader.hpp"
#include "core/functions/rounding.hpp"
#include "core/functions/table_layout.hpp"
#include "core/functions/weight_step.hpp"

// What the functional-encryption workflows share: a length, two bounds and two steps.
namespace fetool {

struct IntegerTask {
  std::size_t length = 0;
  input::IntegerRange x;
  input::IntegerRange y;
  std::int64_t x_units = 0;  // The bounds, each in its own steps.
  std::int64_t y_units = 0;
  // With a table, the rest describes the whole units that its values and weights become.
  std::optional<functions::TableLayout> table;

  // --length, --bound-x, --bound-y, --precision and --precision-y.
  static const OptionSpecs& options();
  static bool any_given(const Options& options);
  // Puts those that were given into `params`. Each of the first three must be in one or the other,
  // unless --like stands for them all. `params` must have its clients already. `hides_weights`
  // gives a table a last entry that is always full, by which a key can hide its intercept too.
  static void apply(const Options& options, Json& params, bool hides_weights = false);
  static const std::vector<std::string>& fields();
  static IntegerTask from_json(const Json& params);
  // For a new setup. If it rounds and `params` gives weights no step, they get the one that
  // `finest` picks: see weight_step.hpp.
  using FinestStep = std::function<std::size_t(const IntegerTask&, functions::WeightBounds)>;
  static IntegerTask for_setup(const Json& params, const FinestStep& finest);

  // A result in the user's units, from a product of a weight and `degree` values.
  std::string format(std::string_view units, int degree = 1) const;
  // The units of weight in one step of the values, or 1 if that is less.
  std::int64_t weight_stride() const;
  functions::Rounding rounding(const functions::Shape& shape) const;
  Json facts() const;
  // The facts, and what whoever runs setup should know of them.
  Description describe() const;
};

// A decimal is kept as text, so that it stays exact, unless it is a plain whole number.
Json decimal_to_json(const std::string& text);
// From the fields precision and bound_x.
input::IntegerRange range_of_values(const Json& params);
// Bad input, which calls the range `name`, unless it has from 1 to 2^63 - 1 units.
std::int64_t bound_in_units(const input::IntegerRange& range, std::string_view name);

// Runs `check`, which blames its input, and makes any fault a usage error: the input was options.
template <class Check>
decltype(auto) as_usage(Check&& check) {
  try {
    return std::forward<Check>(check)();
  } catch (const Error& error) {
    throw Error(Failure::usage, error.what())
        .with_hint(error.hint())
        .with_remedy(error.remedy(), error.remedy_details());
  }
}

}  // namespace fetool
