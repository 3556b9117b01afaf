#include "core/format/file_reader.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/format/passphrase_change.hpp"

namespace fetool {
namespace {

void check_chunk(const FramedChunk& chunk, const std::string& name) {
  if (container::checksum_of(chunk.bytes, chunk.frame.number) != chunk.frame.checksum) {
    throw bad_input("{}: damaged: chunk {} fails its checksum", name, chunk.frame.number);
  }
}

Error with_unfinished_change(const Error& error, const Source& file) {
  return file.path() && is_in_passphrase_change(*file.path())
             ? error.with_hint({}).with_remedy(Remedy::finish_passphrase_change)
             : error;
}

}  // namespace

ByteView HeldChunks::operator[](std::size_t index) const {
  if (index >= chunks_.size()) {
    throw bad_input("{}: damaged: a chunk is missing", name_);
  }
  const Chunk& chunk = chunks_[index];
  frames_->note_use(chunk.bytes.size());
  if (!chunk.checked) {
    check_chunk(chunk, name_);
  }
  return chunk.bytes;
}

ByteView HeldChunks::sized(std::size_t index, std::size_t size) const {
  const ByteView bytes = (*this)[index];
  if (bytes.size() != size) {
    throw bad_input("{}: damaged: a chunk has {} bytes, not {}", name_, bytes.size(), size);
  }
  return bytes;
}

FileReader::FileReader(Source source)
    : FileReader(std::make_shared<FrameReader>(std::move(source)), true) {}

FileReader::FileReader(std::shared_ptr<FrameReader> frames, bool alone)
    : frames_(std::move(frames)), alone_(alone) {
  header_text_ = text_of(fields().rest());
  at_place(name() + ": damaged header", [&] {
    const Json object = parse_json_object(header_text_);
    header_ = header_from_json(object);
    protection_ = object.value("protection", Json());
  });
}

void FileReader::damaged(std::string_view cause) const {
  frames_->damaged(cause);
}

void FileReader::expect(std::string_view kind, const Setup& setup) const {
  if (header_.kind != kind) {
    throw bad_input("{}: is {}, not {}", name(), describe_kind(header_.kind), describe_kind(kind));
  }
  if (header_.setup.id != setup.id) {
    throw bad_input("{}: is from another setup ({} {}) than the key ({} {})", name(),
                    header_.setup.scheme, header_.setup.id.substr(0, 8), setup.scheme,
                    setup.id.substr(0, 8));
  }
  if (header_.setup != setup) {
    damaged("its parameters are not those of its setup");
  }
}

void FileReader::unlock(Passphrase& passphrase) {
  if (!is_protected() || cipher_) {
    return;
  }
  try {
    const Seed key = passphrase.key_for(protection_, name());
    at_place(name(), [&] { cipher_.emplace(key, protection_, bytes_of(header_text_)); });
  } catch (const Error& error) {
    throw with_unfinished_change(error, source());
  }
}

// Checked, and decrypted if the file has been unlocked.
FramedChunk FileReader::opened(FramedChunk chunk) const {
  check_chunk(chunk, name());
  if (cipher_) {
    auto plain = cipher_->decrypt(chunk.bytes, chunk.frame.number, chunk.frame.is_last != 0);
    if (!plain) {
      throw with_unfinished_change(
          bad_input("{}: wrong passphrase, or the file has been altered", name()), source());
    }
    chunk.copy = std::move(*plain);
    chunk.bytes = chunk.copy;
  }
  return chunk;
}

// Not yet opened. The end marker is checked here, and goes no further.
std::optional<FramedChunk> FileReader::next_chunk() {
  if (ended_) {
    return std::nullopt;
  }
  FramedChunk chunk = frames_->next();
  if (chunk.frame.is_last == 0) {
    chain_ = container::chain(chain_, chunk.frame);
    return chunk;
  }
  const std::array<std::uint64_t, 1> expected{chain_};
  const FramedChunk marker = opened(std::move(chunk));
  if ((cipher_ || !is_protected()) && !std::ranges::equal(marker.bytes, bytes_of(expected))) {
    damaged("its chunks do not belong together");
  }
  if (alone_) {
    frames_->expect_nothing_after();
  }
  ended_ = true;
  return std::nullopt;
}

std::optional<ByteReader> FileReader::next_fields() {
  auto chunk = next_chunk();
  if (!chunk) {
    return std::nullopt;
  }
  current_ = opened(std::move(*chunk));
  return ByteReader(current_.bytes, name());
}

ByteReader FileReader::fields() {
  auto chunk = next_fields();
  if (!chunk) {
    damaged("a chunk is missing");
  }
  return std::move(*chunk);
}

void FileReader::finish() {
  if (next_fields()) {
    damaged("it has a chunk too many");
  }
}

HeldChunks FileReader::hold_chunks() {
  if (cipher_) {
    return hold(true);
  }
  if (alone_) {
    frames_->map_rest();
  } else {
    frames_->copy_rest(CopyTo::memory);
  }
  return hold(false);
}

HeldChunks FileReader::copy_public_chunks() {
  frames_->copy_rest(CopyTo::memory_or_disk);
  return hold(true);
}

HeldChunks FileReader::hold(bool check_now) {
  HeldChunks held;
  held.name_ = name();
  held.frames_ = frames_.get();
  while (auto next = next_chunk()) {
    frames_->note_use(next->bytes.size());
    FramedChunk chunk = check_now ? opened(std::move(*next)) : std::move(*next);
    if (reinterpret_cast<std::uintptr_t>(chunk.bytes.data()) % alignof(std::uint64_t) != 0) {
      chunk.copy.assign(chunk.bytes.begin(), chunk.bytes.end());
      chunk.bytes = chunk.copy;
    }
    held.chunks_.push_back({std::move(chunk), check_now});
  }
  return held;
}

}  // namespace fetool
