#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "core/base/source.hpp"
#include "core/format/frame.hpp"

namespace fetool {

// Whether the source starts as a fetool file does. Consumes nothing.
bool is_container(Source& source);

// A frame and its payload, whose checksum has not been checked.
struct FramedChunk {
  container::Frame frame{};
  ByteView bytes;
  SecretBytes copy;  // Owns the bytes, unless they are a view into the reader.
};

// Where the private copy of a long file may go. A nameless file is not wiped.
enum class CopyTo { memory, memory_or_disk };

// The layer under FileReader: it finds the frames of one container, and so the container's end,
// but looks into none of them. It never asks its source for a byte past the end marker.
class FrameReader {
 public:
  explicit FrameReader(Source source);

  const Source& source() const { return source_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

  // A view lasts until the next call or, after map_rest or copy_rest, as long as the reader.
  FramedChunk next();
  void map_rest() { source_.hold_rest(); }
  // Takes the frames that are left out of the source, so that nobody can change them any more.
  void copy_rest(CopyTo place);
  void skip_rest();
  // Counts bytes that are about to be used, from any thread. So that a long copy takes flat memory,
  // its pages are given back every so often.
  void note_use(std::size_t bytes);

  // Once the end marker has been read: bad input unless the source ends there too.
  void expect_nothing_after();
  // True only of a regular file that ends where this container does. Reads no payload.
  bool is_last_in_file() const;
  // Once the end marker has been read or copied: the source, from there on.
  Source hand_over();

  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  ByteView take(std::size_t size);
  FramedChunk read();

  Source source_;
  std::uint64_t bytes_read_ = 0;  // Padding counts from the container's start, not the source's.
  std::uint32_t number_ = 0;
  bool read_last_ = false;
  std::deque<FramedChunk> copied_;
  std::optional<Source> spool_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace fetool
