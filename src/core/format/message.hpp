#pragma once

#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/identity.hpp"

// A message is a container that names its sender and ends with the sender's signature over its
// header and every chunk. Any chunk may be sealed to one reader, or be a whole message that is
// being passed along.
namespace fetool {

// A signature covers the header, and this of each chunk.
Digest chunk_digest(ByteView chunk);

class MessageWriter final : public ChunkWriter {
 public:
  // Adds "sender" to the header's details. `sender` must outlive the writer.
  MessageWriter(Sink& sink, Header header, const Identity& sender);

  void chunk(ByteView bytes) override;
  // Hashed side by side.
  void chunks(std::span<const ByteWriter> all);
  // Bound to this header and sender, so that nobody can sign it again as their own. If it is
  // repeatable, the same chunk of the same message always has the same bytes.
  void sealed_chunk(const PublicIdentity& reader, ByteView secret, bool repeatable = false);
  void finish();
  // Of the chunks so far. The signature is the last.
  const std::vector<Digest>& digests() const { return digests_; }

 private:
  const Identity& sender_;
  FileWriter file_;
  std::vector<Digest> digests_;
};

// A field of the header's details. One that is missing or is not text is bad input.
std::string text_detail(const FileReader& file, std::string_view name);
// The name that a message's header claims; Message is what checks the claim.
std::string claimed_sender(const FileReader& file);

// A message whose signature has been checked. It lasts as long as its file does.
class Message {
 public:
  // `digests`, unless it is empty, are those of these very chunks, which nobody can have changed.
  Message(FileReader& file, PublicIdentity sender, std::vector<Digest> digests = {});

  const Header& header() const { return file_->header(); }
  const FileReader& file() const { return *file_; }
  // What was signed: the header and every chunk.
  const Digest& digest() const { return digest_; }
  const PublicIdentity& sender() const { return sender_; }
  const HeldChunks& chunks() const { return chunks_; }

  SecretBytes unseal(std::size_t index, const Identity& reader) const;
  // The whole message again, to pass it on.
  void write(Sink& sink) const;

 private:
  const FileReader* file_;
  PublicIdentity sender_;
  HeldChunks chunks_;
  Digest digest_{};
  Signature signature_{};
};

}  // namespace fetool
