#include "core/format/file_reader.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace fetool {
namespace {

constexpr std::size_t most_header_bytes = std::size_t{1} << 20;

void check_chunk(ByteView bytes, const container::Frame& frame, const std::string& name) {
  if (container::checksum_of(bytes, frame.number) != frame.checksum) {
    throw bad_input("{}: damaged: chunk {} fails its checksum", name, frame.number);
  }
}

}  // namespace

bool is_container(Source& source) {
  return text_of(source.peek(container::magic.size())) == container::magic;
}

ByteView HeldChunks::operator[](std::size_t index) const {
  if (index >= chunks_.size()) {
    throw bad_input("{}: damaged: a chunk is missing", name_);
  }
  const Chunk& chunk = chunks_[index];
  if (chunk.unchecked) {
    check_chunk(chunk.bytes, *chunk.unchecked, name_);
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

FileReader::FileReader(Source source) : source_(std::move(source)) {
  if (!is_container(source_)) {
    throw bad_input("{}: {}", name(), source_.at_end() ? "is empty" : "is not a fetool file");
  }
  source_.skip(container::magic.size());
  const auto version = ByteReader(take(sizeof container::version), name()).number<std::uint32_t>();
  if (version != container::version) {
    throw bad_input("{}: has format version {}, and this fetool reads version {}", name(), version,
                    container::version)
        .with_hint("it is damaged, or needs a newer fetool");
  }
  const container::Frame frame = next_frame();
  if (frame.size > most_header_bytes || frame.is_last != 0) {
    damaged("it has no header");
  }
  header_text_ = text_of(open_chunk(frame));
  chain_ = container::chain(chain_, frame);
  at_place(name() + ": damaged header", [&] {
    const Json object = parse_json_object(header_text_);
    header_ = header_from_json(object);
    protection_ = object.value("protection", Json());
  });
}

void FileReader::damaged(std::string_view cause) const {
  throw bad_input("{}: damaged: {}", name(), cause);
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
  if (is_protected() && !cipher_) {
    const Seed key = passphrase.key_for(protection_, name());
    at_place(name(), [&] { cipher_.emplace(key, protection_, bytes_of(header_text_)); });
  }
}

ByteView FileReader::take(std::size_t size) {
  const bool could_fit = !source_.size() || size <= *source_.size();
  const ByteView bytes = could_fit ? source_.take(size) : ByteView();
  if (bytes.size() != size) {
    throw bad_input("{}: is cut short or damaged: it ends too soon", name());
  }
  return bytes;
}

container::Frame FileReader::next_frame() {
  const ByteView padding = take(container::padding_at(source_.position()));
  if (std::ranges::any_of(padding, [](std::uint8_t byte) { return byte != 0; })) {
    damaged(fmt::format("the padding before chunk {} is not zero", number_));
  }
  container::Frame frame{};
  std::memcpy(&frame, take(sizeof frame).data(), sizeof frame);
  if (frame.number != number_ || frame.is_last > 1) {
    damaged(fmt::format("chunk {} is not in its place", number_));
  }
  ++number_;
  return frame;
}

ByteView FileReader::open_chunk(const container::Frame& frame) {
  const ByteView bytes = take(frame.size);
  check_chunk(bytes, frame, name());
  if (!cipher_) {
    return bytes;
  }
  auto plain = cipher_->decrypt(bytes, frame.number, frame.is_last != 0);
  if (!plain) {
    throw bad_input("{}: wrong passphrase, or the file has been altered", name());
  }
  decrypted_ = std::move(*plain);
  return decrypted_;
}

void FileReader::check_end(const container::Frame& frame) {
  const std::array<std::uint64_t, 1> expected{chain_};
  const ByteView marker = open_chunk(frame);
  if ((cipher_ || !is_protected()) && !std::ranges::equal(marker, bytes_of(expected))) {
    damaged("its chunks do not belong together");
  }
  if (is_container(source_)) {
    throw bad_input("{}: holds several fetool files joined together", name())
        .with_hint("name each file as its own argument");
  }
  if (!source_.at_end()) {
    damaged("there are bytes after its end");
  }
  ended_ = true;
}

std::optional<ByteReader> FileReader::next_fields() {
  if (ended_) {
    return std::nullopt;
  }
  const container::Frame frame = next_frame();
  if (frame.is_last != 0) {
    check_end(frame);
    return std::nullopt;
  }
  chain_ = container::chain(chain_, frame);
  return ByteReader(open_chunk(frame), name());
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

HeldChunks FileReader::hold(bool copied) {
  HeldChunks held;
  held.name_ = name();
  copied = copied || cipher_;
  if (!copied) {
    source_.hold_rest();
  }
  container::Frame frame = next_frame();
  for (; frame.is_last == 0; frame = next_frame()) {
    chain_ = container::chain(chain_, frame);
    HeldChunks::Chunk& chunk = held.chunks_.emplace_back();
    if (copied) {
      chunk.copy = ByteWriter().raw(open_chunk(frame)).take();
      chunk.bytes = chunk.copy;
      continue;
    }
    chunk.bytes = take(frame.size);
    chunk.unchecked = frame;
    if (reinterpret_cast<std::uintptr_t>(chunk.bytes.data()) % alignof(std::uint64_t) != 0) {
      chunk.copy.assign(chunk.bytes.begin(), chunk.bytes.end());
      chunk.bytes = chunk.copy;
    }
  }
  check_end(frame);
  return held;
}

}  // namespace fetool
