#include "cli/input/spelling.hpp"

#include <algorithm>
#include <cstring>

#include "cli/input/decimal.hpp"
#include "cli/input/limits.hpp"
#include "cli/input/names.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

// Without quotes, the key that it has in {"0": 1.5}, or the call that numpy 2 prints around it.
std::string_view bare_number(std::string_view word) {
  const bool has_key =
      word.size() > 4 && word[0] == '"' && is_digit(word[1]) && word.find("\":") != nowhere;
  word = unquoted(word.substr(has_key ? word.find(':') + 1 : 0));
  const std::size_t open = word.starts_with("np.") ? word.find('(') : std::string_view::npos;
  return open != std::string_view::npos && word.ends_with(')')
             ? word.substr(open + 1, word.size() - open - 2)
             : word;
}

std::string_view without_sign(std::string_view word) {
  for (const std::string_view sign : {"-", "+", "\u2212"}) {
    if (word.starts_with(sign)) {
      return word.substr(sign.size());
    }
  }
  return word;
}

// The length of the leading "12,345,678", which is 0 if `digits` does not start with such groups.
std::size_t grouped_prefix(std::string_view digits, std::string_view mark) {
  const std::size_t lead = std::ranges::find_if_not(digits, is_digit) - digits.begin();
  if (lead < 1 || lead > 3 || digits.front() == '0') {
    return 0;
  }
  std::size_t end = lead;
  while (digits.substr(end).starts_with(mark)) {
    const std::string_view rest = digits.substr(end + mark.size());
    if (std::ranges::find_if_not(rest, is_digit) - rest.begin() != 3) {
      return 0;
    }
    end += mark.size() + 3;
  }
  return end == lead ? 0 : end;
}

// How much of `digits` is groups of thousands; nothing if that is in doubt.
std::optional<std::size_t> thousands_in(std::string_view digits, NumberStyle style) {
  for (const auto& [mark, meaning] : {std::pair('.', style.point), std::pair(',', style.comma)}) {
    if (could_be_thousands(digits, mark)) {
      const std::size_t length = meaning == MarkMeaning::thousands ? digits.size() : 0;
      return meaning == MarkMeaning::unknown ? std::nullopt : std::optional(length);
    }
  }
  for (const std::string_view mark : {",", ".", "'", "\u2019", "\u00a0", "\u202f"}) {
    const std::size_t length = grouped_prefix(digits, mark);
    // 1.234e5 is no group of thousands.
    if (length > 0 && (length == digits.size() || digits[length] == '.' || digits[length] == ',')) {
      return length;
    }
  }
  return 0;
}

}  // namespace

bool could_be_thousands(std::string_view word, char mark) {
  const std::string_view digits = without_sign(word);
  return digits.size() >= 5 && digits.size() <= 7 &&
         grouped_prefix(digits, std::string_view(&mark, 1)) == digits.size();
}

bool marks_missing_number(std::string_view word) {
  word = without_sign(bare_number(word));
  if (word.empty() || word.size() > 8) {
    return word.empty();  // A dash alone.
  }
  const std::string name = folded(word);
  return name == "nan" || name == "inf" || name == "infinity" || name == "na" || name == "null" ||
         name == "none" || word == "..." || word == "?" || word == "[]" ||
         (word.starts_with('#') && word.ends_with('!'));
}

std::optional<std::string_view> Speller::plain(std::string_view word, NumberStyle style) {
  word = bare_number(word);
  for (const auto& [truth, number] : {std::pair("true", "1"), {"false", "0"}}) {
    if (word.size() == std::strlen(truth) && strncasecmp(word.data(), truth, word.size()) == 0) {
      return number;
    }
  }
  const std::string_view digits = without_sign(word);
  const auto grouped = thousands_in(digits, style);
  if (!grouped || digits.empty() || digits.size() > limits::number_characters ||
      digits != without_sign(digits) || digits.front() == ',' || digits.back() == ',') {
    return std::nullopt;
  }
  text_.clear();
  if (digits.size() < word.size() && word.front() != '+') {
    text_.push_back('-');
  }
  for (std::size_t index = 0; index < digits.size(); ++index) {
    const char letter = digits[index];
    if (index >= *grouped || is_digit(letter)) {
      text_.push_back(letter == ',' ? '.' : letter);
    }
  }
  const std::string_view text(text_.data(), text_.size());
  return Decimal::parse(text) ? std::optional(text) : std::nullopt;
}

Error Speller::fault(std::string_view word, NumberStyle style) {
  const std::string_view bare = bare_number(word);
  if (bare.empty()) {
    return bad_input("a value is missing");
  }
  if (bare.starts_with("...") || bare.find(" ... ") != std::string_view::npos) {
    return bad_input("the vector was cut short with '...' when it was saved")
        .with_hint("save it with numpy.save, or call .tolist() on each vector first");
  }
  if (bare.size() > limits::number_characters) {
    return bad_input("{} is not a number of at most {} characters", in_quotes(bare),
                     limits::number_characters);
  }
  if (marks_missing_number(bare)) {
    return bad_input("{} is not a finite number", in_quotes(bare));
  }
  style.point = style.comma = MarkMeaning::decimal;
  if (plain(word, style)) {
    return bad_input("the mark in {} could set off decimals or thousands", in_quotes(bare))
        .with_hint("name the decimal mark: --decimal point or --decimal comma");
  }
  return bad_input("{} is not a number", escape_unprintable(in_quotes(bare)))
      .with_hint("if it is no part of the vector, see --columns, --header and --skip-lines");
}

}  // namespace fetool::input
