#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "core/base/bytes.hpp"
#include "core/format/frame_reader.hpp"
#include "core/format/header.hpp"
#include "core/format/passphrase.hpp"

namespace fetool {

// The chunks of a file that is held in memory, for use in any order and from any thread. Each is
// checked as it is used, while it is in the cache. Lasts as long as its FileReader.
class HeldChunks {
 public:
  HeldChunks() = default;
  // A copy's views would point into the original.
  HeldChunks(HeldChunks&&) noexcept = default;
  HeldChunks& operator=(HeldChunks&&) noexcept = default;

  std::size_t size() const { return chunks_.size(); }
  const std::string& name() const { return name_; }
  void drop_first() { chunks_.pop_front(); }
  void drop_last() { chunks_.pop_back(); }
  ByteView operator[](std::size_t index) const;
  ByteReader fields(std::size_t index) const { return {(*this)[index], name_}; }

  // A chunk as exactly `count` numbers, in place.
  template <class Number>
  std::span<const Number> numbers(std::size_t index, std::size_t count) const {
    return {reinterpret_cast<const Number*>(sized(index, count * sizeof(Number)).data()), count};
  }

 private:
  friend class FileReader;
  struct Chunk : FramedChunk {
    bool checked = false;
  };
  ByteView sized(std::size_t index, std::size_t size) const;

  std::string name_;
  std::deque<Chunk> chunks_;
  FrameReader* frames_ = nullptr;
};

// Reads one container from front to back. Every fault is bad input that names the file.
class FileReader {
 public:
  // For a container that must be all that the source holds. FileStream reads those that need not.
  explicit FileReader(Source source);

  const Header& header() const { return header_; }
  const std::string& name() const { return source().name(); }
  const std::string& header_text() const { return header_text_; }
  const Source& source() const { return frames_->source(); }
  std::uint64_t bytes_read() const { return frames_->bytes_read(); }
  // For the first file of a FileStream, which must then be asked for no other.
  void require_alone() { alone_ = true; }

  // Checks the kind, and that the file belongs to `setup`.
  void expect(std::string_view kind, const Setup& setup) const;

  bool is_protected() const { return !protection_.is_null(); }
  // Does nothing to a file that is not protected. Without it, such a file's chunks are checked
  // for damage but come back encrypted.
  void unlock(Passphrase& passphrase);

  // Nothing once the end marker has been checked. A view lasts until the next call.
  std::optional<ByteReader> next_fields();
  // The next chunk, which must be there.
  ByteReader fields();
  // Checks that no chunk is left.
  void finish();
  // All the chunks that are left, and finishes.
  HeldChunks hold_chunks();
  // The same as private copies, since a mapped file could be rewritten after its signature was
  // checked. A long one is copied to a nameless file, so it must hold no secret in the clear.
  HeldChunks copy_public_chunks();

  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  friend class FileStream;
  FileReader(std::shared_ptr<FrameReader> frames, bool alone);

  HeldChunks hold(bool check_now);
  FramedChunk opened(FramedChunk chunk) const;
  std::optional<FramedChunk> next_chunk();

  std::shared_ptr<FrameReader> frames_;  // Shared with the FileStream, if there is one.
  bool alone_;
  Header header_;
  std::string header_text_;
  Json protection_;
  std::optional<ChunkCipher> cipher_;
  FramedChunk current_;
  std::uint64_t chain_ = 0;
  bool ended_ = false;
};

}  // namespace fetool
