#include "cli/input/binary_code.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

// Every value is looked at, so the time says nothing of the code.
template <class Test>
bool holds_for_all(std::span<const double> values, Test test) {
  std::size_t count = 0;
  for (const double value : values) {
    count += test(value);
  }
  return count == values.size();
}

bool are_bits(std::span<const double> values) {
  const bool are_digits =
      holds_for_all(values, [](double value) { return std::abs(2 * value - 1) == 1; });
  const bool are_signs = holds_for_all(values, [](double value) { return std::abs(value) == 1; });
  return are_digits || are_signs;
}

}  // namespace

SecretBuffer<double> unpack_code(std::span<const double> values, std::optional<std::size_t> bits) {
  SecretBuffer<double> signs(bits.value_or(are_bits(values) ? values.size() : 8 * values.size()));
  if (values.size() == signs.size()) {
    if (!are_bits(values)) {
      throw bad_input("a code of {} bits has values that are not all 0 or 1, nor all -1 or 1",
                      signs.size());
    }
    for (std::size_t bit = 0; bit < signs.size(); ++bit) {
      signs[bit] = std::copysign(1.0, values[bit] - 0.5);
    }
    return signs;
  }
  if (values.size() != divide_up(signs.size(), 8)) {
    throw bad_input("has {}, and a code has {} bits or {}", count_of(values.size(), "value"),
                    signs.size(), count_of(divide_up(signs.size(), 8), "byte"));
  }
  if (!holds_for_all(values, [](double value) {
        return std::abs(std::trunc(value) - value) + std::fdim(std::abs(value - 63.5), 191.5) == 0;
      })) {
    throw bad_input("a packed code has values that are not bytes, from -128 to 255");
  }
  for (std::size_t bit = 0; bit < signs.size(); ++bit) {
    signs[bit] = 2 * (static_cast<int>(values[bit / 8]) >> (7 - bit % 8) & 1) - 1;
  }
  return signs;
}

}  // namespace fetool::input
