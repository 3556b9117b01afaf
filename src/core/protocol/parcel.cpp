#include "core/protocol/parcel.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/output_file.hpp"
#include "core/base/parallel.hpp"
#include "core/format/message.hpp"

namespace fetool {
namespace {

constexpr std::size_t most_in_memory = std::size_t{16} << 20;
constexpr std::size_t block_size = std::size_t{1} << 20;

// A long message passes through memory a chunk at a time.
std::vector<Digest> digest_chunks(FileReader& file, bool is_in_memory, std::uint64_t most_chunks) {
  std::vector<Digest> digests;
  if (!is_in_memory) {
    while (auto chunk = file.next_fields()) {
      if (digests.size() == most_chunks) {
        file.damaged("it has a chunk too many");
      }
      digests.push_back(chunk_digest(chunk->rest()));
    }
    return digests;
  }
  const HeldChunks chunks = file.hold_chunks();
  if (chunks.size() > most_chunks) {
    file.damaged("it has a chunk too many");
  }
  digests.resize(chunks.size());
  parallel_for(digests.size(), [&](std::size_t index, std::size_t /*worker*/) {
    digests[index] = chunk_digest(chunks[index]);
  });
  return digests;
}

}  // namespace

void Parcel::write(ByteView bytes) {
  digests_.clear();
  const ByteView held = bytes.first(std::min(bytes.size(), most_in_memory - start_.size()));
  const std::size_t had = start_.size();
  // By hand, since a vector that has its own allocator grows a byte at a time.
  if (had + held.size() > start_.capacity()) {
    Bytes larger(std::min(2 * (had + held.size()), most_in_memory));
    std::ranges::copy(start_, larger.begin());
    start_.swap(larger);
  }
  start_.resize(had + held.size());
  std::ranges::copy(held, start_.begin() + static_cast<std::ptrdiff_t>(had));
  if (held.size() < bytes.size()) {
    if (!rest_.is_open()) {
      rest_ = Descriptor(::open(spool_folder().c_str(), O_TMPFILE | O_RDWR, 0600));
    }
    if (!rest_.is_open()) {
      throw system_failure(spool_folder().string(), "hold a message")
          .with_hint("set TMPDIR to a writable folder");
    }
    rest_.write_all(bytes.subspan(held.size()), spool_folder().string());
  }
  size_ += bytes.size();
}

void Parcel::read_at(std::uint64_t position, std::span<std::uint8_t> into) const {
  while (!into.empty()) {
    std::size_t got = 0;
    if (position < start_.size()) {
      got = std::min(into.size(), start_.size() - position);
      std::copy_n(&start_[position], got, into.begin());
    } else if (const ssize_t read = pread(rest_.number(), into.data(), into.size(),
                                          static_cast<off_t>(position - start_.size()));
               read > 0) {
      got = read;
    } else {
      throw system_failure(spool_folder().string(), "read a message back");
    }
    position += got;
    into = into.subspan(got);
  }
}

Source Parcel::open(const std::string& name) const {
  if (!rest_.is_open()) {
    return Source::from_memory(start_, name);
  }
  return Source::from_function(
      [this, position = std::uint64_t{0}](std::span<std::uint8_t> into) mutable {
        into = into.first(std::min<std::uint64_t>(into.size(), size_ - position));
        read_at(std::exchange(position, position + into.size()), into);
        return into.size();
      },
      name);
}

void Parcel::copy_to(Sink& sink) const {
  for (Source source = open({}); !source.at_end();) {
    sink.write(source.take(block_size));
  }
}

Digest Parcel::fingerprint(std::uint64_t most_chunks) {
  try {
    FileReader file(open({}));
    if (digests_.empty()) {
      digests_ = digest_chunks(file, !rest_.is_open(), most_chunks);
    }
    return digest_of({label("fetool parcel"), bytes_of(file.header_text()), bytes_of(digests_)});
  } catch (const Error& error) {
    if (error.failure() != Failure::bad_input) {
      throw;
    }
    return {};
  }
}

}  // namespace fetool
