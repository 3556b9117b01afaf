#pragma once

#include <functional>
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
  static Source from_descriptor(Descriptor file, std::string name);
  // Borrows `bytes`, which must outlive the source.
  static Source from_memory(ByteView bytes, std::string name);
  // `pull` fills the start of its argument and says how much, which is 0 only at the end.
  using Pull = std::function<std::size_t(std::span<std::uint8_t>)>;
  static Source from_function(Pull pull, std::string name);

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
  // Gives back the pages of a mapped file. They return when they are next used.
  void release_pages() const;
  // Fills `into` from any place in a regular file, and leaves the position alone. False otherwise.
  bool look_at(std::uint64_t position, std::span<std::uint8_t> into) const;

  // From now on a pipe or socket is asked for no more bytes than peek or take is.
  void stop_reading_ahead() { reads_ahead_ = size_.has_value(); }
  // What is left is another input, which has no path of its own.
  void continue_as(std::string name);

 private:
  Source() = default;
  void fill(std::size_t count);

  std::string name_;
  std::optional<std::string> path_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  bool reads_ahead_ = true;
  Descriptor file_;  // Closed once nothing more can come.
  Pull pull_;        // In place of a file.
  SecretBytes buffer_;
  std::shared_ptr<void> mapping_;
  ByteView unread_;
};

}  // namespace fetool
