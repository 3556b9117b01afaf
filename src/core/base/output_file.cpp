#include "core/base/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/permissions.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

constexpr std::size_t pending_limit = std::size_t{1} << 20;

// Fails with EEXIST rather than replace. Some file systems can do that only through a link.
bool rename_to_new(const char* from, const char* to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
         (errno == EINVAL && link(from, to) == 0);
}

// The entry of a process's list of descriptors that `path` is, or leads to by symbolic links. One
// more link would lead to the file behind it, which others are writing to and must not be replaced.
std::optional<std::filesystem::path> descriptor_entry(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code failure;
  for (int links = 0; links < most_links && !failure; ++links) {
    const auto folder = std::filesystem::weakly_canonical(folder_of(path), failure);
    if (folder.native().starts_with("/proc/") && folder.filename() == "fd") {
      return folder / path.filename();
    }
    path = folder / std::filesystem::read_symlink(path, failure);
  }
  return std::nullopt;
}

Descriptor open_stream(const std::string& path) {
  if (path == "-") {
    return Descriptor(dup(STDOUT_FILENO));
  }
  const auto entry = descriptor_entry(path);
  if (!entry) {
    return Descriptor(open(path.c_str(), O_WRONLY));
  }
  const auto number = parse_integer(entry->filename().native());
  const auto is_in = [&](const char* list) {
    return entry->parent_path() == std::filesystem::weakly_canonical(list);
  };
  if (!number || !std::in_range<int>(*number) ||
      !(is_in("/proc/self/fd") || is_in("/proc/thread-self/fd"))) {
    return Descriptor(open(path.c_str(), O_WRONLY | O_APPEND));
  }
  // One that the caller did not open is closed, or else is a key that fetool itself is reading.
  if ((fcntl(static_cast<int>(*number), F_GETFL) & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    return {};
  }
  return Descriptor(dup(static_cast<int>(*number)));
}

}  // namespace

bool is_stream(const std::string& path) {
  struct stat status{};
  return path == "-" || descriptor_entry(path) ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

Error already_exists(const std::string& path) {
  return usage_error("{}: already exists", path).with_remedy(Remedy::overwrite);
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
  struct stat status{};
  const bool exists = path != "-" && stat(path.c_str(), &status) == 0;
  if (exists && S_ISDIR(status.st_mode)) {
    throw usage_error("{}: is a folder, not a file", path);
  }
  if (is_stream(path)) {
    stream_ = open_stream(path);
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
  if (draft_.is_open()) {
    return;
  }
  name_draft(folder);
  draft_ = Descriptor(open(draft_name_->path().c_str(), O_CREAT | O_EXCL | O_RDWR, mode));
  if (!draft_.is_open()) {
    throw system_failure(name_, "create");
  }
}

void OutputFile::name_draft(const std::filesystem::path& folder) {
  settle_leftovers_if_quick(folder);
  try {
    draft_name_ = std::make_unique<ScratchName>(
        folder, stream_.is_open() ? "a file in " + folder.string() : name_);
  } catch (const Error& error) {
    throw stream_.is_open() ? error.with_hint("set TMPDIR to a folder that can hold the output")
                            : error;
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
  if (policy_.replace) {
    restrict_like(draft_, target_);
  }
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
    name_draft(folder_of(target_));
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
