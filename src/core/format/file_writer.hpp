#pragma once

#include <optional>

#include "core/base/sink.hpp"
#include "core/format/header.hpp"
#include "core/format/passphrase.hpp"

namespace fetool {

class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;
  virtual void chunk(ByteView bytes) = 0;
};

// Writes one container: a header, any number of chunks, and on finish() the end marker.
class FileWriter final : public ChunkWriter {
 public:
  // With a passphrase the chunks are encrypted; `name` is for its prompt.
  FileWriter(Sink& sink, const Header& header, Passphrase* passphrase = nullptr,
             const std::string& name = "the new key");

  void chunk(ByteView bytes) override { write_chunk(bytes, false); }
  void finish();

  const std::string& header_text() const { return header_text_; }

 private:
  void write_chunk(ByteView bytes, bool last);

  Sink& sink_;
  std::string header_text_;
  std::optional<ChunkCipher> cipher_;
  std::uint64_t position_ = 0;
  std::uint32_t number_ = 0;
  std::uint64_t chain_ = 0;
};

// The size of an unprotected file that has `count` chunks of each `size`.
struct ChunkRun {
  std::uint64_t size;
  std::uint64_t count = 1;
};
std::uint64_t predict_file_size(const Header& header, std::initializer_list<ChunkRun> chunks);

}  // namespace fetool
