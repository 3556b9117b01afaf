#include "core/base/cpu_quota.hpp"

#include <cstdint>
#include <fstream>

namespace fetool {
namespace {

// No limit is written as "max" or -1.
std::optional<std::size_t> quota_of_group(const std::string& folder, bool is_version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (is_version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional<std::size_t>((quota - 1) / period + 1)
                                 : std::nullopt;
}

}  // namespace

std::optional<std::size_t> processors_by_quota(const std::string& groups,
                                               const std::string& mounts) {
  std::optional<std::size_t> least;
  std::ifstream lines(groups);
  // Each line is number:controllers:path, and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    // Up to the top, which is all that a container may have mounted of its path.
    const std::string top = is_version_2 ? mounts : mounts + "/cpu";
    for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      const auto quota = quota_of_group(top + path, is_version_2);
      least = quota && (!least || quota < least) ? quota : least;
    }
  }
  return least;
}

}  // namespace fetool
