#pragma once

#include "core/base/lazy.hpp"
#include "core/protocol/chunk.hpp"
#include "core/protocol/envelope.hpp"

namespace fetool {

// A message that is being written or read. A message's fields() lists its details and then its
// chunks, once, and that list serves both ways. docs/formats has the bytes that result.
class Wire {
 public:
  using Fields = std::function<void(Chunk&)>;

  Wire(Party& sender, std::string_view kind, Sink& sink);
  // The envelope's signature has been checked.
  Wire(Party& reader, Envelope envelope);
  // Signs the message, or checks that nothing is left of it.
  void finish();
  // Of the chunks that have been written.
  const std::vector<Digest>& digests() { return writer().digests(); }

  bool reading() const { return !out_; }
  // The sender, or the reader.
  Party& party() const { return *party_; }
  const std::string& name() const { return in_.name(); }
  const PublicIdentity& sender() const;
  // Unless it holds, a message that is being read is damaged.
  void require(bool condition, std::string_view cause) const;

  // Details go in the header, in the clear.
  void detail(std::string_view name, std::string& value);
  void detail(std::string_view name, std::int64_t& value, std::int64_t least, std::int64_t most);
  void detail(std::string_view name, std::optional<std::int64_t>& value, std::int64_t least,
              std::int64_t most);
  // Of a message that is being read.
  bool has_detail(std::string_view name) const;
  std::size_t chunks_left() const { return end_ - next_; }

  void chunk(const Fields& fields);
  // Chunks that threads may read side by side.
  void chunks(std::size_t count, const std::function<void(std::size_t index, Chunk&)>& fields);
  // A chunk that is not copied. Once read, it lasts as long as the message.
  void in_place(ByteView& bytes);
  // For a type that writes and reads chunks of its own; `read` returns how many it took.
  void either(const std::function<void(ChunkWriter&)>& write,
              const std::function<std::size_t(const HeldChunks&, std::size_t first)>& read);

  // Only the party or device of this name can read the chunk, and no other may be given it.
  void sealed(std::string_view reader, const Fields& fields);
  // The same, but a message that is written twice has the same bytes.
  void sealed_repeatably(std::string_view reader, const Fields& fields);
  // The same in a message that others read too. They pass over the chunk.
  void sealed_for_one(std::string_view reader, const Fields& fields);
  // For a reader that is in no list, such as a shard. Reading takes its own identity, or null to
  // pass over the chunk.
  void sealed(const PublicIdentity& reader, const Identity* own, const Fields& fields);

  // A whole message, which keeps its own sender's signature.
  void enclosed(Envelope& inner);
  // Says that this key is the sender's. A shard's message is bad input without it.
  void vouch(const VerifyingKey& key);

  // All the chunks that are left but the last `chunks_after`. fields(Wire&, Piece&) lists those of
  // one piece, and is kept for as long as the pieces are.
  template <class Piece, class PieceFields>
  void each(Lazy<Piece>& pieces, const PieceFields& fields, std::size_t chunks_after = 0) {
    if (reading()) {
      pieces = [part = split_off(chunks_after),
                fields = std::function<void(Wire&, Piece&)>(fields)] {
        return read_each<Piece>(part, fields);
      };
      return;
    }
    for (Piece& piece : pieces()) {
      fields(*this, piece);
    }
  }

  // The same for pieces of one chunk each, which threads hash side by side.
  template <class Piece, class PieceFields>
  void each_chunk(Lazy<Piece>& pieces, const PieceFields& fields) {
    if (reading()) {
      each(pieces, [fields](Wire& part, Piece& piece) {
        part.chunk([&](Chunk& one) { fields(one, piece); });
      });
      return;
    }
    Pieces<Piece> made = pieces();
    Piece* piece = nullptr;
    write_chunks([&] { return (piece = made.next()) != nullptr; },
                 [&](Chunk& one) { fields(one, *piece); });
  }

  // fields(Value&) lists the chunks of a value that is known only now.
  template <class Value, class ValueFields>
  void later(Later<Value>& value, ValueFields fields) {
    Value known = reading() ? Value() : value();
    fields(known);
    if (reading()) {
      value = [known = std::move(known)] { return known; };
    }
  }

 private:
  struct Output;

  template <class Piece>
  static Pieces<Piece> read_each(Wire part, std::function<void(Wire&, Piece&)> fields) {
    for (Piece piece{}; part.chunks_left() > 0;) {
      fields(part, piece);
      co_yield piece;
    }
  }

  MessageWriter& writer();
  // One chunk for each time that `advance` gives true.
  void write_chunks(const std::function<bool()>& advance, const Fields& fields);
  const Message& message() const { return *in_.checked(); }
  // The number of the first of the next `count` chunks.
  std::size_t take(std::size_t count);
  Wire split_off(std::size_t chunks_after);

  Party* party_;
  std::shared_ptr<Output> out_;
  Envelope in_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  bool vouched_ = false;
};

SecretBytes message_to_bytes(const Envelope& message);
// A message inside a chunk, after its size.
void sized_message(Chunk& chunk, Envelope& message);

}  // namespace fetool
