#include "core/base/scratch_name.hpp"

#include <atomic>
#include <cstring>
#include <stdexcept>

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "core/base/descriptor.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

std::array<std::atomic<const char*>, 64> live_scratch_names;

// Built on system calls alone: std::filesystem allocates, which a signal handler must not.
void remove_tree(int parent, const char* name) noexcept {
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
      if (std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0) {
        remove_tree(folder.number(), entry->d_name);
      }
      offset += entry->d_reclen;
    }
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

ScratchName::ScratchName(const std::filesystem::path& folder) {
  std::array<std::uint8_t, 8> unique{};
  randombytes_buf(unique.data(), unique.size());
  path_ = folder / (".fetool-" + to_hex(unique));
  for (auto& slot : live_scratch_names) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, path_.c_str())) {
      return;
    }
  }
  throw std::length_error("too many unfinished outputs");
}

ScratchName::~ScratchName() {
  remove_tree(AT_FDCWD, path_.c_str());
  for (auto& slot : live_scratch_names) {
    const char* mine = path_.c_str();
    slot.compare_exchange_strong(mine, nullptr);
  }
}

void remove_scratch_files() noexcept {
  for (const auto& slot : live_scratch_names) {
    if (const char* path = slot.load()) {
      remove_tree(AT_FDCWD, path);
    }
  }
}

}  // namespace fetool
