#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/input/text_stream.hpp"

namespace fetool::input {

// Whether the text is JSON rather than a table.
bool starts_as_json(const TextStream& text);

// Pulls JSON from a stream, piece by piece. A general parser would round numbers to doubles, hold
// the document, and leave copies of it unwiped. It also takes what Python prints: single quotes,
// and arrays with spaces for commas. Views last until the cursor next moves.
class JsonCursor {
 public:
  explicit JsonCursor(TextStream text) : text_(std::move(text)) {}

  // The next character that is not white space or a comment; 0 at the end.
  char peek();
  bool at_string() { return peek() == '"' || peek() == '\''; }
  // The first character inside the array that comes next.
  char peek_inside();
  // Moves to the next value at the top, of which JSON Lines has many. False at the end.
  bool next_document();
  // Enters the array or object that comes next.
  void enter();
  // Moves to the next item of the array, or leaves the array and gives false.
  bool next_item() { return next_member(']'); }
  // Moves to the next value of the object, or leaves the object and gives nothing.
  std::optional<std::string> next_key();

  // A string, decoded, or a number or literal as it is written.
  std::string scalar();
  // The inside of a string, with its escapes as they are.
  std::string_view raw_string();
  // The inside of an array that has no arrays in it.
  std::string_view flat_array();
  // False if it gave up, somewhere in the value, on passing the offset `limit`.
  bool skip_value(std::size_t limit = SIZE_MAX);

  // The cursor can go back to any mark made since the last release.
  struct Mark {
    std::size_t offset;
    std::size_t depth;
    bool at_first;
  };
  Mark mark() const { return {offset_, depth_, at_first_}; }
  void rewind(Mark mark);
  void release();

  const TextStream& stream() const { return text_; }
  std::string place();
  Error fault(std::string_view expected);

 private:
  bool has(std::size_t offset);
  std::size_t find(char letter, std::size_t from);
  bool next_member(char closer);
  std::string_view bare_word();

  TextStream text_;
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  bool at_first_ = true;  // Nothing of the innermost array or object has been read.
};

}  // namespace fetool::input
