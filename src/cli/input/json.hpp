#pragma once

#include "cli/input/names.hpp"
#include "cli/input/text_stream.hpp"

namespace fetool::input {

// Whether the text is JSON, rather than a table that may start with a list.
bool starts_as_json(const TextStream& text);

// A JSON value. It stays in the window of its text, so numbers keep their digits and are wiped.
struct Field {
  // A word is a number, true, false or null. A list is an array of words, and has no `fields`.
  enum class Kind { word, text, list, array, object };

  Kind kind = Kind::word;
  std::string name;  // Its key, in an object.
  const TextStream* stream = nullptr;
  std::size_t begin = 0;  // In the window; for text, inside the quotes.
  std::size_t end = 0;
  std::size_t count = 0;       // Of a list's words.
  SecretBuffer<char> decoded;  // Of text that has escapes.
  std::vector<Field> fields;

  bool is_scalar() const { return kind == Kind::word || kind == Kind::text; }
  bool is_null() const { return kind == Kind::word && cell().empty(); }
  std::string_view written() const {
    return stream == nullptr ? "" : stream->text().substr(begin, end - begin);
  }
  // As a table would have it: text is decoded, and null and NaN are empty.
  std::string_view cell() const;
  // Those of its items or fields.
  Words cells() const;
  // The last field of that name, or else an empty word.
  const Field& operator[](std::string_view key) const;
  std::string place() const { return stream->column_place(written()); }
};

// The values of JSON or JSON Lines, one at a time. An array at the top gives its items, so that it
// is never held whole, unless it may be a list.
class JsonValues {
 public:
  // Without `keeps_lists`, an array of words is an array like any other.
  explicit JsonValues(TextStream text, bool keeps_lists = true)
      : text_(std::move(text)), keeps_lists_(keeps_lists) {}

  // It lasts until the next call. Null at the end.
  const Field* next();
  // Whether it is one of a series: an item of that array, or a line among several.
  bool is_listed() const { return is_listed_; }
  bool is_item() const { return in_array_; }

 private:
  char peek();
  bool find_value();

  TextStream text_;
  bool keeps_lists_;
  std::size_t offset_ = 0;
  Field value_;
  bool in_array_ = false;
  bool is_listed_ = false;
};

// What a reader looks for in JSON, at any depth.
struct Sought {
  std::string_view noun;
  // How many values a field of that name has, if it is such a thing; otherwise 0.
  std::function<std::size_t(const Field&, std::string_view name)> size;
  bool (*is_named)(std::string_view name);
  std::optional<std::size_t> length;
  bool has_lists = true;  // False for ids, each of which is one item of a list.
};

// A record for each, with the fields that stand beside and above it.
std::unique_ptr<Records> json_records(TextStream text, Sought sought, const Options& options);

}  // namespace fetool::input
