#include "core/input/json_cursor.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/input/limits.hpp"
#include "core/input/words.hpp"

namespace fetool::input {

bool starts_as_json(const TextStream& text) {
  std::string_view rest = trimmed(text.text());
  while (rest.starts_with("//") || rest.starts_with("```")) {
    rest = trimmed(rest.substr(std::min(rest.find('\n'), rest.size())));
  }
  if (rest.starts_with('{')) {
    // {1,2,3} is an array as PostgreSQL prints it.
    return trimmed(rest.substr(1)).find_first_of("\"'}/") == 0 || rest.size() == 1;
  }
  if (!rest.starts_with('[')) {
    return false;
  }
  // "[1,2],alice" is a row of a table.
  const std::size_t close = rest.find(']');
  if (close == std::string_view::npos || rest.find_first_of("[{\"", 1) < close) {
    return true;
  }
  const std::size_t next = rest.find_first_not_of(",;|\t ", close + 1);
  return next == std::string_view::npos || rest[next] == '\n' || rest[next] == '[' ||
         rest[next] == ']';
}

bool JsonCursor::has(std::size_t offset) {
  while (offset >= text_.text().size()) {
    if (!text_.extend()) {
      return false;
    }
  }
  return true;
}

// Gives the length of the text if `letter` does not come.
std::size_t JsonCursor::find(char letter, std::size_t from) {
  while (has(from)) {
    const std::size_t found = text_.text().find(letter, from);
    if (found != std::string_view::npos) {
      return found;
    }
    from = text_.text().size();
  }
  return text_.text().size();
}

char JsonCursor::peek() {
  while (has(offset_)) {
    const char letter = text_.text()[offset_];
    if (letter == '`' || (letter == '/' && has(offset_ + 1) && text_.text()[offset_ + 1] == '/')) {
      offset_ = find('\n', offset_);
    } else if (is_space(letter)) {
      ++offset_;
    } else {
      return letter == 0 ? '?' : letter;
    }
  }
  return 0;
}

char JsonCursor::peek_inside() {
  peek();
  const std::size_t start = offset_++;
  const char letter = peek();
  offset_ = start;
  return letter;
}

bool JsonCursor::next_document() {
  // Lines copied out of an array keep their commas.
  if (peek() == ',') {
    ++offset_;
  }
  return peek() != 0;
}

void JsonCursor::enter() {
  if (++depth_ > limits::json_depth) {
    throw bad_input("{}: is nested deeper than the limit of {}", place(), limits::json_depth);
  }
  peek();
  ++offset_;
  at_first_ = true;
}

bool JsonCursor::next_member(char closer) {
  const bool first = std::exchange(at_first_, false);
  if (!first && peek() == ',') {
    ++offset_;
  } else if (!first && peek() != closer && (closer == '}' || (peek() != '[' && !at_string()))) {
    throw fault(fmt::format("',' or '{}'", closer));
  }
  if (peek() != closer) {
    return true;
  }
  ++offset_;
  --depth_;
  return false;
}

std::optional<std::string> JsonCursor::next_key() {
  if (!next_member('}')) {
    return std::nullopt;
  }
  if (!at_string()) {
    throw fault("a name in quotes");
  }
  std::string key = scalar();
  if (peek() != ':') {
    throw fault("':'");
  }
  ++offset_;
  return key;
}

std::string_view JsonCursor::raw_string() {
  const char quote = peek();
  const std::size_t start = offset_ + 1;
  for (std::size_t end = find(quote, start); has(end); end = find(quote, end + 1)) {
    const std::string_view inside = text_.text().substr(start, end - start);
    const std::size_t backslashes = inside.size() - (inside.find_last_not_of('\\') + 1);
    if (backslashes % 2 == 0) {
      offset_ = end + 1;
      return inside;
    }
  }
  throw bad_input("{}: the string has no end", place());
}

std::string_view JsonCursor::bare_word() {
  peek();
  const std::size_t start = offset_;
  constexpr std::string_view enders = ",:[]{}\" \t\n";
  while (has(offset_) && enders.find(text_.text()[offset_]) == std::string_view::npos) {
    ++offset_;
  }
  if (offset_ == start) {
    throw fault("a value");
  }
  return text_.text().substr(start, offset_ - start);
}

std::string JsonCursor::scalar() {
  if (!at_string()) {
    return std::string(bare_word());
  }
  const std::string_view raw = raw_string();
  if (raw.find('\\') == std::string_view::npos) {
    return std::string(raw);
  }
  const auto decoded = nlohmann::json::parse(fmt::format("\"{}\"", raw), nullptr, false);
  if (!decoded.is_string()) {
    throw bad_input("{}: the string has a wrong escape", text_.column_place(raw));
  }
  return decoded.get<std::string>();
}

std::string_view JsonCursor::flat_array() {
  peek();
  const std::size_t end = find(']', offset_);
  if (!has(end)) {
    throw bad_input("{}: the array has no end", place());
  }
  const std::size_t start = std::exchange(offset_, end + 1) + 1;
  return text_.text().substr(start, end - start);
}

bool JsonCursor::skip_value(std::size_t limit) {
  if (peek() == '[' && peek_inside() != '[' && peek_inside() != '{') {
    const std::size_t start = offset_;
    const std::string_view inside = flat_array();
    const auto has_none = [&](char letter) {
      return inside.find(letter) == std::string_view::npos;
    };
    if (std::ranges::all_of(std::string_view("\"'[{}"), has_none)) {
      return offset_ <= limit;
    }
    offset_ = start;
  }
  if (peek() == '[' || peek() == '{') {
    const bool is_object = peek() == '{';
    enter();
    while (is_object ? next_key().has_value() : next_item()) {
      if (!skip_value(limit)) {
        return false;
      }
    }
  } else if (at_string()) {
    raw_string();
  } else {
    bare_word();
  }
  return offset_ <= limit;
}

void JsonCursor::rewind(Mark mark) {
  offset_ = mark.offset;
  depth_ = mark.depth;
  at_first_ = mark.at_first;
}

void JsonCursor::release() {
  text_.skip(std::exchange(offset_, 0));
}

std::string JsonCursor::place() {
  peek();
  return text_.column_place(text_.text().substr(offset_));
}

Error JsonCursor::fault(std::string_view expected) {
  if (peek() == 0) {
    return bad_input("{}: the JSON ends where {} should be", place(), expected);
  }
  const std::string_view rest = text_.text().substr(offset_, 12);
  const std::string found = in_quotes(rest.substr(0, rest.find('\n')));
  return bad_input("{}: expected {}, but found {}", place(), expected, found);
}

}  // namespace fetool::input
