#pragma once

#include <string>

namespace fetool::cli {

// Settles what killed commands left in the folders that a path of keys leads into or lies in. The
// path itself may be missing, as it is in the middle of `setup --force`.
void settle_around_keys(const std::string& path);

}  // namespace fetool::cli
