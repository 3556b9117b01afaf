#include "core/base/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fetool {
namespace {

constexpr std::size_t pending_limit = std::size_t{1} << 20;

// Fails with EEXIST rather than replace. Some file systems can do that only through a link.
bool rename_to_new(const char* from, const char* to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
         (errno == EINVAL && link(from, to) == 0);
}

}  // namespace

Error already_exists(const std::string& path) {
  return usage_error("{}: already exists", path).with_hint("--force overwrites it");
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::filesystem::path spool_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

void sync_folder(const std::filesystem::path& folder) {
  // A drop box may be writable but not readable, and then cannot be flushed.
  const Descriptor handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
  if (handle.is_open()) {
    handle.sync(folder.string());
  }
}

void make_private_folder(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), 0700) == 0) {
    sync_folder(folder_of(folder));
  } else if (errno != EEXIST) {
    throw system_failure(folder.string(), "create");
  }
}

OutputFile::OutputFile(const std::string& path, OutputPolicy policy)
    : name_(path == "-" ? "standard output" : path), policy_(policy) {
  const bool standard = path == "-" || path == "/dev/stdout";
  struct stat status{};
  const bool exists = !standard && stat(path.c_str(), &status) == 0;
  if (exists && S_ISDIR(status.st_mode)) {
    throw usage_error("{}: is a folder, not a file", path);
  }
  if (standard || (exists && !S_ISREG(status.st_mode))) {
    stream_ = Descriptor(standard ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY));
    if (!stream_.is_open()) {
      throw system_failure(name_, "open");
    }
    return;
  }
  if (exists && !policy.replace) {
    throw already_exists(path);
  }
  // Write through a symbolic link, not over it.
  target_ = exists ? std::filesystem::canonical(path) : std::filesystem::path(path);
  open_draft(folder_of(target_));
}

bool OutputFile::is_terminal() const {
  return stream_.is_open() && isatty(stream_.number()) != 0;
}

void OutputFile::open_draft(const std::filesystem::path& folder) {
  const mode_t mode = policy_.secret || stream_.is_open() ? 0600 : 0666;
  // A nameless file leaves nothing behind even after kill -9, but takes /proc to link.
  if (access("/proc/self/fd", X_OK) == 0) {
    draft_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_RDWR, mode));
  }
  if (!draft_.is_open()) {
    draft_name_ = std::make_unique<ScratchName>(folder);
    draft_ = Descriptor(open(draft_name_->path().c_str(), O_CREAT | O_EXCL | O_RDWR, mode));
  }
  if (!draft_.is_open()) {
    throw stream_.is_open() ? system_failure(folder.string(), "hold the output")
                                  .with_hint("set TMPDIR to a writable folder")
                            : system_failure(name_, "create");
  }
}

void OutputFile::write(ByteView bytes) {
  if (pending_.view().size() + bytes.size() > pending_limit) {
    flush();
  }
  if (draft_.is_open() && bytes.size() >= pending_limit / 16) {
    flush();
    draft_.write_all(bytes, name_);
  } else {
    pending_.raw(bytes);
  }
}

void OutputFile::flush() {
  if (!draft_.is_open()) {
    open_draft(spool_folder());
  }
  draft_.write_all(pending_.take(), name_);
}

void OutputFile::commit() {
  if (std::exchange(committed_, true)) {
    return;
  }
  if (stream_.is_open()) {
    copy_to_stream();
    return;
  }
  flush();
  if (policy_.durable) {
    draft_.sync(name_);
  }
  link_into_place();
  if (policy_.durable) {
    sync_folder(folder_of(target_));
  }
}

void OutputFile::copy_to_stream() {
  struct stat status{};
  if (policy_.secret && fstat(stream_.number(), &status) == 0 && S_ISREG(status.st_mode)) {
    fchmod(stream_.number(), 0600);  // The shell made this file, with its own umask.
  }
  if (draft_.is_open()) {
    lseek(draft_.number(), 0, SEEK_SET);
    SecretBytes block(pending_limit);
    while (const std::size_t size = draft_.read_some(block, name_)) {
      stream_.write_all(ByteView(block).first(size), name_);
    }
  }
  stream_.write_all(pending_.take(), name_);
}

void OutputFile::link_into_place() {
  if (!draft_name_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", draft_.number());
    const auto link_as = [&](const char* path) {
      return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_.c_str())) {
      return;
    }
    draft_name_ = std::make_unique<ScratchName>(folder_of(target_));
    if (!link_as(draft_name_->path().c_str())) {
      throw system_failure(name_, "create");
    }
  }
  const char* draft = draft_name_->path().c_str();
  const bool placed =
      policy_.replace ? rename(draft, target_.c_str()) == 0 : rename_to_new(draft, target_.c_str());
  if (!placed) {
    throw errno == EEXIST ? already_exists(name_) : system_failure(name_, "create");
  }
  draft_name_.reset();
}

}  // namespace fetool
