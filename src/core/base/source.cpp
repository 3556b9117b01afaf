#include "core/base/source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace fetool {
namespace {

constexpr std::size_t least_buffer = std::size_t{64} << 10;

Error cannot_open(const std::string& name) {
  const bool wrong_path = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
  const Error error = system_failure(name, "open");
  return wrong_path ? Error(Failure::bad_input, error.what()) : error;
}

}  // namespace

Source Source::open(const std::string& path) {
  const bool standard = path == "-";
  const std::string name = standard ? "standard input" : path;
  Descriptor file(standard ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) {
    throw cannot_open(name);
  }
  if (S_ISDIR(status.st_mode)) {
    throw bad_input("{}: is a folder, not a file", name);
  }
  Source source = from_descriptor(std::move(file), name);
  if (source.size_ && !standard && status.st_nlink > 0) {
    source.path_ = path;
  }
  return source;
}

Source Source::from_descriptor(Descriptor file, std::string name) {
  Source source;
  source.name_ = std::move(name);
  if (struct stat status{}; fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode) &&
                            lseek(file.number(), 0, SEEK_CUR) == 0) {
    source.size_ = status.st_size;
  }
  source.file_ = std::move(file);
  return source;
}

Source Source::from_memory(ByteView bytes, std::string name) {
  Source source;
  source.name_ = std::move(name);
  source.size_ = bytes.size();
  source.unread_ = bytes;
  return source;
}

Source Source::from_function(Pull pull, std::string name) {
  Source source;
  source.name_ = std::move(name);
  source.pull_ = std::move(pull);
  return source;
}

void Source::fill(std::size_t count) {
  std::size_t held = unread_.size();
  if (held > 0) {
    std::memmove(buffer_.data(), unread_.data(), held);
  }
  while (held < count && (file_.is_open() || pull_)) {
    if (held == buffer_.size()) {
      // A regular file bounds the buffer by its size; a pipe has to earn each doubling.
      const std::uint64_t left = size_ && *size_ > position_ ? *size_ - position_ : 0;
      SecretBytes larger(std::max({least_buffer, 2 * held, std::min<std::size_t>(count, left)}));
      std::copy_n(buffer_.data(), held, larger.data());
      buffer_.swap(larger);
    }
    const std::size_t end = reads_ahead_ ? buffer_.size() : std::min(count, buffer_.size());
    const auto room = std::span(buffer_).subspan(held, end - held);
    const std::size_t got = pull_ ? pull_(room) : file_.read_some(room, name_);
    held += got;
    if (got == 0) {
      pull_ = nullptr;
      file_ = Descriptor();
    }
  }
  unread_ = ByteView(buffer_).first(held);
}

ByteView Source::peek(std::size_t count) {
  if (unread_.size() < count && (file_.is_open() || pull_)) {
    fill(count);
  }
  return unread_.first(std::min(count, unread_.size()));
}

ByteView Source::take(std::size_t count) {
  const ByteView taken = peek(count);
  skip(taken.size());
  return taken;
}

void Source::skip(std::size_t count) {
  unread_ = unread_.subspan(count);
  position_ += count;
}

bool Source::look_at(std::uint64_t position, std::span<std::uint8_t> into) const {
  return size_ && pread(file_.number(), into.data(), into.size(), static_cast<off_t>(position)) ==
                      std::ssize(into);
}

void Source::continue_as(std::string name) {
  name_ = std::move(name);
  path_.reset();
}

void Source::release_pages() const {
  if (mapping_) {
    madvise(mapping_.get(), size_.value_or(0), MADV_DONTNEED);
  }
}

ByteView Source::hold_rest() {
  if (file_.is_open() && size_ && *size_ > position_) {
    const std::size_t length = *size_;
    void* const start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file_.number(), 0);
    if (start != MAP_FAILED) {
      mapping_ = std::shared_ptr<void>(start, [length](void* data) { munmap(data, length); });
      unread_ = ByteView(static_cast<const std::uint8_t*>(start), length).subspan(position_);
      file_ = Descriptor();
    }
  }
  return peek(SIZE_MAX);
}

}  // namespace fetool
