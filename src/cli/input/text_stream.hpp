#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "cli/input/limits.hpp"
#include "cli/input/options.hpp"
#include "core/base/source.hpp"

namespace fetool::input {

// Whether a file that starts with these bytes has the byte order mark of UTF-16.
bool starts_as_utf16(std::string_view start);

// A window that slides over a user's text. Whatever the file's encoding and line ends, the window
// holds UTF-8 with no byte order mark, and lines end in '\n'.
class TextStream {
 public:
  // The window grows by `block` bytes of the file at a time. Only tests choose another size.
  TextStream(Source& source, const Options& options, std::size_t block = std::size_t{64} << 10);

  const std::string& name() const { return source_->name(); }
  // Views last until the next extend.
  std::string_view text() const { return {buffer_.data() + start_, buffer_.size() - start_}; }
  // Whether the window reaches the end of the file.
  bool complete() const { return complete_; }
  // Doubles the window, so that scanning it again from its start stays linear. False at the end.
  bool extend(std::size_t most = limits::record_bytes);
  void skip(std::size_t count);

  // Where a part of the window starts: its line, "x.csv: line 3" and "x.json: line 3, column 7".
  std::uint64_t line_of(std::string_view part) const { return locate(part).line; }
  std::string line_place(std::string_view part) const;
  std::string column_place(std::string_view part) const;

 private:
  struct Position {
    std::uint64_t line = 1;
    std::uint64_t column = 1;
    std::size_t offset = 0;  // In the window.
  };

  Position locate(std::string_view part) const;
  void append_block();
  void append_converted(std::string_view block, bool last);
  void unify_line_ends(std::size_t from);

  Source* source_;
  std::size_t block_;
  std::string encoding_;
  std::shared_ptr<void> converter_;
  SecretBuffer<char> buffer_;
  std::size_t start_ = 0;
  Position position_;         // Of start_.
  mutable Position located_;  // The last one asked for, from which the next is counted.
  bool after_return_ = false;
  bool complete_ = false;
};

}  // namespace fetool::input
