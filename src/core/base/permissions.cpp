#include "core/base/permissions.hpp"

#include <cerrno>

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace fetool {
namespace {

// Gives the draft the old file's access control list, or none if that has none.
bool copy_access_list(const Descriptor& draft, const std::filesystem::path& old) {
  constexpr const char* attribute = "system.posix_acl_access";
  const auto there_is_none = [] { return errno == ENODATA || errno == ENOTSUP; };
  std::array<char, 4096> list{};
  const ssize_t size = getxattr(old.c_str(), attribute, list.data(), list.size());
  if (size >= 0) {
    return fsetxattr(draft.number(), attribute, list.data(), static_cast<std::size_t>(size), 0) ==
           0;
  }
  return there_is_none() && (fremovexattr(draft.number(), attribute) == 0 || there_is_none());
}

}  // namespace

void restrict_like(const Descriptor& draft, const std::filesystem::path& old) {
  struct stat before{};
  struct stat fresh{};
  if (stat(old.c_str(), &before) != 0 || fstat(draft.number(), &fresh) != 0) {
    return;
  }
  mode_t mode = fresh.st_mode & before.st_mode & 0777;
  // The bits for the group mean the same only under the same group and the same list.
  const bool same_group = fresh.st_gid == before.st_gid ||
                          fchown(draft.number(), static_cast<uid_t>(-1), before.st_gid) == 0;
  if (!same_group || !copy_access_list(draft, old)) {
    const mode_t for_all = mode & (mode >> 3) & 07;
    mode = (mode & 0700) | (for_all << 3) | for_all;
  }
  fchmod(draft.number(), mode);  // It fails only where files have no modes.
}

}  // namespace fetool
