#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace fetool {

// The processors' worth of time, rounded up, that this process's control group and those above it
// allow, as a container is given them. Nothing if there is no limit, or none can be
// read. Both versions of control groups count. The arguments are for tests.
std::optional<std::size_t> processors_by_quota(const std::string& groups = "/proc/self/cgroup",
                                               const std::string& mounts = "/sys/fs/cgroup");

}  // namespace fetool
