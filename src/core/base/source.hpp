#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/descriptor.hpp"
#include "core/base/memory.hpp"

namespace fetool {

// An input, read from front to back: a file, a pipe or bytes in memory. It holds only what has
// been asked for and not yet skipped, and wipes that afterwards.
class Source {
 public:
  // "-" is standard input. A path that names no readable file is bad input.
  static Source open(const std::string& path);
  // Borrows `bytes`, which must outlive the source.
  static Source from_memory(ByteView bytes, std::string name);

  // For messages: the path, or "standard input".
  const std::string& name() const { return name_; }
  // The path of a regular file; nothing for a pipe, standard input or memory.
  const std::optional<std::string>& path() const { return path_; }
  // The whole length, where it is known in advance.
  std::optional<std::uint64_t> size() const { return size_; }
  std::uint64_t position() const { return position_; }

  // The next `count` bytes, or fewer at the end. Memory grows only as bytes arrive, so `count` may
  // come from an untrusted file. The view lasts until the next peek or take.
  ByteView peek(std::size_t count);
  ByteView take(std::size_t count);
  // Passes over bytes that peek has shown.
  void skip(std::size_t count);
  bool at_end() { return peek(1).empty(); }

  // Brings all that is left into memory, by mmap where it can. From then on views last as long as
  // the source does, even if it is moved.
  ByteView hold_rest();
  // Copies what is left of a long input to a nameless file, which hold_rest then maps. Not for
  // secrets. False, with nothing done, if the input is short or no such file can be made.
  bool spool_if_long();

 private:
  Source() = default;
  void fill(std::size_t count);

  std::string name_;
  std::optional<std::string> path_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  Descriptor file_;  // Closed once nothing more can come.
  SecretBytes buffer_;
  std::shared_ptr<void> mapping_;
  ByteView unread_;
};

}  // namespace fetool
