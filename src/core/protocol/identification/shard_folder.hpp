#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/format/file_reader.hpp"

// The files of a shard's folder, as the server brings them up to date.
namespace fetool::identification {

// The shard's key in `folder`, or nothing if the folder is absent or empty. Anything else there is
// a usage error, so that a split never writes over what is not its own.
std::optional<FileReader> earlier_shard(const std::filesystem::path& folder, const Setup& setup);

// Gives `to` these files of `from`, as hard links where it can, and deletes its other blocks and
// search keys. The names are relative to both.
void mirror_files(const std::filesystem::path& from, const std::filesystem::path& to,
                  const std::vector<std::filesystem::path>& names);

// Deletes what a split wrote, and the folder if that was all.
void delete_shard(const std::filesystem::path& folder);

}  // namespace fetool::identification
