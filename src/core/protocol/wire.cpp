#include "core/protocol/wire.hpp"

#include "core/base/parallel.hpp"
#include "core/protocol/party.hpp"

namespace fetool {

// The header is written when the first chunk is, by which time it has all its details.
struct Wire::Output {
  Sink& sink;
  Header header;
  std::optional<MessageWriter> writer;
  ByteWriter chunk;  // Kept, to save allocating.
};

namespace {

ByteView write_chunk(ByteWriter& out, const Wire::Fields& fields) {
  out.clear();
  Chunk chunk(out);
  fields(chunk);
  return out.view();
}

void read_chunk(ByteReader in, const Wire::Fields& fields) {
  Chunk chunk(in);
  fields(chunk);
  in.expect_end();
}

}  // namespace

Wire::Wire(Party& sender, std::string_view kind, Sink& sink)
    : party_(&sender),
      out_(std::make_shared<Output>(sink, Header{std::string(kind), sender.setup()})) {}

Wire::Wire(Party& reader, Envelope envelope)
    : party_(&reader), in_(std::move(envelope)), end_(message().chunks().size()) {}

void Wire::finish() {
  if (!reading()) {
    writer().finish();
    return;
  }
  require(chunks_left() == 0, "it has a chunk too many");
  require(vouched_ || sender().role != shard_role, "nothing vouches for its sender");
}

const PublicIdentity& Wire::sender() const {
  return reading() ? message().sender() : party_->identity().public_part();
}

void Wire::require(bool condition, std::string_view cause) const {
  if (reading() && !condition) {
    message().file().damaged(cause);
  }
}

MessageWriter& Wire::writer() {
  if (!out_->writer) {
    out_->writer.emplace(out_->sink, out_->header, party_->identity());
  }
  return *out_->writer;
}

std::size_t Wire::take(std::size_t count) {
  require(count <= chunks_left(), "a chunk is missing");
  return std::exchange(next_, next_ + count);
}

void Wire::detail(std::string_view name, std::string& value) {
  if (reading()) {
    value = text_detail(message().file(), name);
  } else {
    out_->header.details[name] = value;
  }
}

void Wire::detail(std::string_view name, std::int64_t& value, std::int64_t least,
                  std::int64_t most) {
  if (reading()) {
    value = at_place(in_.name(),
                     [&] { return integer_field(message().header().details, name, least, most); });
  } else {
    out_->header.details[name] = value;
  }
}

void Wire::detail(std::string_view name, std::optional<std::int64_t>& value, std::int64_t least,
                  std::int64_t most) {
  if (has_detail(name)) {
    value = least;
  }
  if (value) {
    detail(name, *value, least, most);
  }
}

bool Wire::has_detail(std::string_view name) const {
  return reading() && message().header().details.contains(name);
}

void Wire::chunk(const Fields& fields) {
  if (reading()) {
    read_chunk(message().chunks().fields(take(1)), fields);
  } else {
    writer().chunk(write_chunk(out_->chunk, fields));
  }
}

void Wire::write_chunks(const std::function<bool()>& advance, const Fields& fields) {
  std::vector<ByteWriter> group(2 * thread_count());
  for (std::size_t filled = group.size(); filled == group.size();) {
    for (filled = 0; filled < group.size() && advance(); ++filled) {
      write_chunk(group[filled], fields);
    }
    if (filled > 0) {
      writer().chunks(std::span(group).first(filled));
    }
  }
}

void Wire::chunks(std::size_t count, const std::function<void(std::size_t, Chunk&)>& fields) {
  if (!reading()) {
    std::size_t next = 0;
    write_chunks([&] { return next < count; }, [&](Chunk& one) { fields(next++, one); });
    return;
  }
  const std::size_t first = take(count);
  parallel_for(count, [&](std::size_t index, std::size_t /*worker*/) {
    read_chunk(message().chunks().fields(first + index), [&](Chunk& one) { fields(index, one); });
  });
}

void Wire::in_place(ByteView& bytes) {
  if (reading()) {
    bytes = message().chunks()[take(1)];
  } else {
    writer().chunk(bytes);
  }
}

void Wire::either(const std::function<void(ChunkWriter&)>& write,
                  const std::function<std::size_t(const HeldChunks&, std::size_t)>& read) {
  if (reading()) {
    take(read(message().chunks(), next_));
  } else {
    write(writer());
  }
}

void Wire::sealed(std::string_view reader, const Fields& fields) {
  sealed(reading() ? PublicIdentity() : party_->peer(std::string(reader)), &party_->identity(),
         fields);
}

void Wire::sealed_repeatably(std::string_view reader, const Fields& fields) {
  if (reading()) {
    sealed(reader, fields);
  } else {
    writer().sealed_chunk(party_->peer(std::string(reader)), write_chunk(out_->chunk, fields),
                          true);
  }
}

void Wire::sealed_for_one(std::string_view reader, const Fields& fields) {
  if (reading() && reader != party_->name()) {
    take(1);
  } else {
    sealed(reader, fields);
  }
}

void Wire::sealed(const PublicIdentity& reader, const Identity* own, const Fields& fields) {
  if (!reading()) {
    writer().sealed_chunk(reader, write_chunk(out_->chunk, fields));
  } else if (const std::size_t index = take(1); own != nullptr) {
    read_chunk({message().unseal(index, *own), name()}, fields);
  }
}

void Wire::enclosed(Envelope& inner) {
  if (reading()) {
    inner = Envelope(message().chunks()[take(1)], name());
  } else {
    writer().chunk(message_to_bytes(inner));
  }
}

void Wire::vouch(const VerifyingKey& key) {
  if (key != sender().verifying_key) {
    throw bad_input("{}: was not signed by {}", name(), sender().name);
  }
  vouched_ = true;
}

Wire Wire::split_off(std::size_t chunks_after) {
  require(chunks_after <= chunks_left(), "a chunk is missing");
  Wire part = *this;
  part.end_ = next_ = end_ - chunks_after;
  return part;
}

SecretBytes message_to_bytes(const Envelope& message) {
  MemorySink bytes;
  message.write(bytes);
  return bytes.take();
}

void sized_message(Chunk& chunk, Envelope& message) {
  chunk.either([&](ByteWriter& out) { out.sized(message_to_bytes(message)); },
               [&](ByteReader& in) { message = Envelope(in.sized(), in.name()); });
}

}  // namespace fetool
