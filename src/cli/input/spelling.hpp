#pragma once

#include <optional>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/memory.hpp"

namespace fetool::input {

// What the mark in a number such as 1,234 or 1.234 means. No other spelling is in doubt.
enum class MarkMeaning { decimal, thousands, unknown };

struct NumberStyle {
  MarkMeaning point = MarkMeaning::decimal;
  MarkMeaning comma = MarkMeaning::unknown;
};

// Whether `word` is one to three digits, `mark`, and three digits.
bool could_be_thousands(std::string_view word, char mark);
// "nan", "inf", "null", "#DIV/0!" and the like: where a number should have been.
bool marks_missing_number(std::string_view word);

// Rewrites numbers as people and programs spell them into the form that Decimal parses. It knows
// quotes, decimal commas, groups of thousands, the typographic minus, True and np.float32(...).
class Speller {
 public:
  // The view lasts until the next call.
  std::optional<std::string_view> plain(std::string_view word, NumberStyle style);
  // Why `plain` gave nothing.
  Error fault(std::string_view word, NumberStyle style);

 private:
  SecretBuffer<char> text_;
};

}  // namespace fetool::input
