#pragma once

#include <filesystem>

#include "core/base/output_file.hpp"

namespace fetool {

// An empty file that lies beside protected files while several of them are given a new passphrase,
// one after another. If it is still there later, some may have the old passphrase and some the new.
inline std::filesystem::path passphrase_change_mark(const std::filesystem::path& file) {
  return folder_of(file) / ".passphrase-unfinished";
}

inline bool is_in_passphrase_change(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(passphrase_change_mark(file), ignored);
}

}  // namespace fetool
