#include "core/format/frame_reader.hpp"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/output_file.hpp"

namespace fetool {
namespace {

constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
constexpr std::size_t most_copied_to_memory = std::size_t{32} << 20;

// Chunks that wait in a nameless file, each on a 64-byte boundary as in a container.
class ChunkSpool {
 public:
  // False if no such file can be made. `chunk` must stay where it is until map().
  bool add(FramedChunk& chunk) {
    if (!file_) {
      file_.emplace(open(folder_.c_str(), O_TMPFILE | O_RDWR, 0600));
    }
    if (!file_->is_open() || chunk.bytes.empty()) {
      return false;
    }
    size_ = round_up(size_, 64);
    lseek(file_->number(), static_cast<off_t>(size_), SEEK_SET);
    file_->write_all(chunk.bytes, folder_);
    places_.emplace_back(&chunk, size_);
    size_ += chunk.bytes.size();
    return true;
  }

  // Points the chunks into the source that it returns.
  std::optional<Source> map() {
    if (places_.empty()) {
      return std::nullopt;
    }
    lseek(file_->number(), 0, SEEK_SET);
    Source source = Source::from_descriptor(std::move(*file_), folder_);
    const ByteView all = source.hold_rest();
    for (const auto& [chunk, offset] : places_) {
      chunk->bytes = all.subspan(offset, chunk->frame.size);
    }
    return source;
  }

 private:
  std::string folder_ = spool_folder();
  std::optional<Descriptor> file_;
  std::size_t size_ = 0;
  std::vector<std::pair<FramedChunk*, std::size_t>> places_;
};

}  // namespace

bool is_container(Source& source) {
  // One byte first, so that a short line in a pipe that stays open is not waited on.
  return text_of(source.peek(1)) == container::magic.substr(0, 1) &&
         text_of(source.peek(container::magic.size())) == container::magic;
}

FrameReader::FrameReader(Source source) : source_(std::move(source)) {
  const std::string& name = source_.name();
  if (!is_container(source_)) {
    throw bad_input("{}: {}", name, source_.at_end() ? "is empty" : "is not a fetool file");
  }
  take(container::magic.size());
  const auto version = ByteReader(take(sizeof container::version), name).number<std::uint32_t>();
  if (version != container::version) {
    throw bad_input("{}: has format version {}, and this fetool reads version {}", name, version,
                    container::version)
        .with_hint("it is damaged, or needs a newer fetool");
  }
}

void FrameReader::damaged(std::string_view cause) const {
  throw bad_input("{}: damaged: {}", source_.name(), cause);
}

ByteView FrameReader::take(std::size_t size) {
  const bool could_fit = !source_.size() || size <= *source_.size();
  const ByteView bytes = could_fit ? source_.take(size) : ByteView();
  if (bytes.size() != size) {
    throw bad_input("{}: is cut short or damaged: it ends too soon", source_.name());
  }
  bytes_read_ += size;
  return bytes;
}

FramedChunk FrameReader::read() {
  container::Frame frame{};
  const std::size_t padding = container::padding_at(bytes_read_);
  const ByteView start = take(padding + sizeof frame);
  if (std::ranges::any_of(start.first(padding), [](std::uint8_t byte) { return byte != 0; })) {
    damaged(fmt::format("the padding before chunk {} is not zero", number_));
  }
  std::memcpy(&frame, start.data() + padding, sizeof frame);
  if (frame.number != number_ || frame.is_last > 1) {
    damaged(fmt::format("chunk {} is not in its place", number_));
  }
  if (number_ == 0 && (frame.size > most_header_bytes || frame.is_last != 0)) {
    damaged("it has no header");
  }
  const ByteView bytes = take(frame.size);
  ++number_;
  read_last_ = frame.is_last != 0;
  return {frame, bytes};
}

FramedChunk FrameReader::next() {
  if (copied_.empty()) {
    return read();
  }
  FramedChunk chunk = std::move(copied_.front());
  copied_.pop_front();
  return chunk;
}

void FrameReader::copy_rest(CopyTo place) {
  if (read_last_) {
    return;
  }
  std::deque<FramedChunk> chunks;
  ChunkSpool spool;
  while (!read_last_) {
    FramedChunk& chunk = chunks.emplace_back(read());
    if (place == CopyTo::memory || bytes_read_ <= most_copied_to_memory || !spool.add(chunk)) {
      chunk.copy = ByteWriter().raw(chunk.bytes).take();
      chunk.bytes = chunk.copy;
    }
  }
  spool_ = spool.map();
  copied_ = std::move(chunks);
}

void FrameReader::note_use(std::size_t bytes) {
  constexpr std::size_t most_resident = std::size_t{16} << 20;
  used_ += bytes;
  if (spool_ && used_ > most_resident) {
    used_ = 0;
    spool_->release_pages();
  }
}

void FrameReader::skip_rest() {
  while (!read_last_) {
    read();
  }
}

void FrameReader::expect_nothing_after() {
  if (is_container(source_)) {
    throw bad_input("{}: holds several fetool files joined together", source_.name())
        .with_hint("this one must be alone in its file");
  }
  if (!source_.at_end()) {
    damaged("there are bytes after its end");
  }
}

bool FrameReader::is_last_in_file() const {
  const std::uint64_t start = source_.position() - bytes_read_;
  std::uint64_t length = bytes_read_;
  for (container::Frame frame{.is_last = read_last_ ? 1U : 0U}; frame.is_last == 0;) {
    length += container::padding_at(length);
    if (!source_.look_at(start + length, {reinterpret_cast<std::uint8_t*>(&frame), sizeof frame}) ||
        frame.size > source_.size()) {
      return false;
    }
    length += sizeof frame + frame.size;
  }
  return start + length == source_.size();
}

Source FrameReader::hand_over() {
  return std::exchange(source_, Source::from_memory({}, source_.name()));
}

}  // namespace fetool
