#pragma once

#include <functional>

#include "core/input/vector_reader.hpp"
#include "core/workflows/common/call.hpp"

// What the functional-encryption workflows share: a length, two bounds and a precision.
namespace fetool {

struct IntegerTask {
  std::size_t length = 0;
  input::IntegerRange x;
  input::IntegerRange y;
  std::int64_t x_units = 0;  // The bounds, in steps of the precision.
  std::int64_t y_units = 0;

  // --length, --bound-x, --bound-y and --precision.
  static const OptionSpecs& options();
  static bool any_given(const Options& options);
  // Puts those that were given into `params`. Each of the first three must be in one or the other.
  static void apply(const Options& options, Json& params);
  static const std::vector<std::string>& fields();
  static IntegerTask from_json(const Json& params);

  // A result in the user's units, from a product of `factors` rounded numbers.
  std::string format(std::string_view units, int factors = 2) const;
  Json facts() const;
};

// Calls `take` with each row of each of the call's inputs, in units. Returns the number of rows.
std::uint64_t for_each_row(Call& call, std::size_t length, const input::IntegerRange& range,
                           const std::function<void(std::span<const std::int64_t>)>& take);

// Counts `count` more keys in the state of the call's key, and warns once they pass a quarter of
// `length`: about half that many give a small plaintext away.
void count_issued_keys(Call& call, std::uint64_t count, std::size_t length,
                       std::string_view at_full_length = "the master key");

// Runs `check`, which blames its input, and makes any fault a usage error: the input was options.
template <class Check>
decltype(auto) as_usage(Check&& check) {
  try {
    return std::forward<Check>(check)();
  } catch (const Error& error) {
    throw Error(Failure::usage, error.what()).with_hint(error.hint());
  }
}

}  // namespace fetool
