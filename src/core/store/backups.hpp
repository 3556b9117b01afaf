#pragma once

#include <array>

#include "core/store/bulk_files.hpp"

// What making and restoring a backup ask of a store.
namespace fetool::store {

// The folders of block files that a backup keeps. A holder's pool is not among them.
constexpr std::array<BulkFiles::Folder, 2> kept_folders{
    {{"gallery", "gallery-block",
      "SELECT file FROM blocks UNION ALL SELECT file FROM share_blocks"},
     {"references", "reference", "SELECT file FROM reference_files"}}};

// A Transaction on a read-only store keeps out writers only from its first read.
inline void start_reading(const Database& database) {
  database.integer("SELECT count(*) FROM owner");
}

inline bool has_block_gallery(const Database& database) {
  return database.integer("SELECT count(*) FROM server") > 0;
}

}  // namespace fetool::store
