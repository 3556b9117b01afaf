#include "core/base/scratch_name.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

namespace fs = std::filesystem;

// The hidden folder, its "home", is the prefix and 16 hexadecimal digits. docs/formats
// says what its entries mean.
constexpr std::string_view home_prefix = ".fetool-";
constexpr const char* lock_name = "lock";
constexpr const char* draft_name = "draft";
constexpr const char* leaving_name = "leaving";
constexpr const char* replaced_name = "replaced";

std::array<std::atomic<const char*>, 64> live_homes;

// Built on system calls alone: std::filesystem allocates, which a signal handler must not.
// `last` names an entry that goes only after all the others.
void remove_tree(int parent, const char* name, const char* last = "") noexcept {
  if (unlinkat(parent, name, 0) == 0) {
    return;
  }
  const Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  alignas(dirent64) std::array<char, 2048> entries{};
  while (folder.is_open()) {
    const ssize_t size = getdents64(folder.number(), entries.data(), entries.size());
    if (size <= 0) {
      break;
    }
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + offset);
      if (const std::string_view inner = entry->d_name;
          inner != "." && inner != ".." && inner != last) {
        remove_tree(folder.number(), entry->d_name);
      }
      offset += entry->d_reclen;
    }
  }
  if (*last != '\0') {
    unlinkat(folder.number(), last, 0);
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

void erase_home(const std::string& home, Descriptor lock) {
  remove_tree(AT_FDCWD, home.c_str(), lock_name);
  lock = Descriptor();
  rmdir(home.c_str());  // NFS keeps a deleted file in its folder until it is closed.
}

// A file, since a lock on a folder is not seen by the other hosts of a network file system.
Descriptor open_lock(const fs::path& home) {
  return Descriptor(open((home / lock_name).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600));
}

// Whoever held the lock before may have erased the home.
bool is_linked(const Descriptor& file) {
  struct stat status{};
  return fstat(file.number(), &status) == 0 && status.st_nlink > 0;
}

bool is_home_name(std::string_view name) {
  return name.starts_with(home_prefix) && name.size() == home_prefix.size() + 16 &&
         name.find_first_not_of("0123456789abcdef", home_prefix.size()) == std::string_view::npos;
}

using Moves = std::vector<std::pair<fs::path, fs::path>>;

// Passes over a name that is taken, which means that somebody has repaired the folder by hand.
Moves moves_out_of(const fs::path& from, const fs::path& to) {
  Moves moves;
  if (!fs::exists(from)) {
    return moves;
  }
  for (const auto& entry : fs::directory_iterator(from)) {
    if (const fs::path place = to / entry.path().filename();
        !fs::exists(fs::symlink_status(place))) {
      moves.emplace_back(entry.path(), place);
    }
  }
  return moves;
}

void move_or_throw(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) {
    throw system_failure(to.string(), "create");
  }
}

void settle_home(const fs::path& home, const fs::path& folder) {
  struct stat status{};
  if (lstat(home.c_str(), &status) != 0 || status.st_uid != geteuid()) {
    return;
  }
  if (!S_ISDIR(status.st_mode)) {
    unlink(home.c_str());  // Release 0.2.0 gave such a name to the draft itself.
    return;
  }
  Descriptor lock = open_lock(home);
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0 || !is_linked(lock)) {
    return;
  }
  const fs::path wanted = home / (fs::exists(home / replaced_name) ? draft_name : leaving_name);
  for (const auto& [from, to] : moves_out_of(wanted, folder)) {
    move_or_throw(from, to);
  }
  sync_folder(folder);
  erase_home(home, std::move(lock));
}

}  // namespace

ScratchName::ScratchName(const fs::path& folder, const std::string& purpose) : folder_(folder) {
  const SignalsHeld held;
  // Until it is locked, another process may take the new home for a leftover.
  while (!is_linked(lock_)) {
    std::array<std::uint8_t, 8> unique{};
    randombytes_buf(unique.data(), unique.size());
    home_ = folder / (std::string(home_prefix) + to_hex(unique));
    if (mkdir(home_.c_str(), 0700) != 0) {
      throw system_failure(purpose, "create");
    }
    lock_ = open_lock(home_);
    if (!lock_.is_open() && errno != ENOENT) {
      const Error error = system_failure(purpose, "create");
      rmdir(home_.c_str());
      throw Error(error);
    }
    flock(lock_.number(), LOCK_EX);  // Where that fails, so does any attempt to settle.
  }
  path_ = fs::path(home_) / draft_name;
  for (auto& slot : live_homes) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, home_.c_str())) {
      return;
    }
  }
  erase_home(home_, std::move(lock_));
  throw std::length_error("too many unfinished outputs");
}

ScratchName::~ScratchName() {
  const SignalsHeld held;
  if (unlist()) {
    erase_home(home_, std::move(lock_));
  }
}

bool ScratchName::unlist() {
  return std::ranges::any_of(live_homes, [&](auto& slot) {
    const char* mine = home_.c_str();
    return slot.compare_exchange_strong(mine, nullptr);
  });
}

void ScratchName::exchange_for(const std::vector<fs::path>& outdated) {
  const fs::path leaving = fs::path(home_) / leaving_name;
  make_private_folder(leaving);
  sync_folder(folder_);
  const SignalsHeld held;
  Moves done;
  const auto move = [&](const fs::path& from, const fs::path& to) {
    move_or_throw(from, to);
    done.emplace_back(from, to);
  };
  try {
    for (const fs::path& old : outdated) {
      move(old, leaving / old.filename());
    }
    sync_folder(folder_);
    move(leaving, fs::path(home_) / replaced_name);  // The moment of commit.
    sync_folder(home_);
    const std::vector<fs::path> entries(fs::directory_iterator(path_), {});
    for (const fs::path& entry : entries) {
      move(entry, folder_ / entry.filename());
    }
    sync_folder(folder_);
  } catch (...) {
    while (!done.empty() && rename(done.back().second.c_str(), done.back().first.c_str()) == 0) {
      done.pop_back();
    }
    if (!done.empty()) {
      unlist();  // It holds the only copy of something, so it stays until it can be settled.
    }
    throw;
  }
}

void remove_scratch_files() noexcept {
  for (const auto& slot : live_homes) {
    if (const char* home = slot.load()) {
      remove_tree(AT_FDCWD, home);
    }
  }
}

void settle_leftovers(const fs::path& folder) {
  std::error_code failure;
  std::vector<fs::path> homes;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry);
       entry.increment(failure)) {
    if (is_home_name(entry->path().filename().native())) {
      homes.push_back(entry->path());
    }
  }
  for (const fs::path& home : homes) {
    settle_home(home, folder);
  }
}

void settle_leftovers_if_quick(const fs::path& folder) {
  constexpr off_t most_bytes_of_names = 64 << 10;
  if (struct stat status{};
      stat(folder.c_str(), &status) == 0 && status.st_size <= most_bytes_of_names) {
    settle_leftovers(folder);
  }
}

}  // namespace fetool
