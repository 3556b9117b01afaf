#pragma once

#include <optional>

#include "core/store/database.hpp"

namespace fetool::store {

// What a server remembers of the shards that it wrote last.
struct LastSplit {
  std::int64_t revision;  // Of the gallery, then.
  Bytes shards;           // Every shard's entry.

  // Nothing before the first split.
  static std::optional<LastSplit> of(const Database& database);
  // Takes the place of the one before, durably.
  static void record(const Database& database, std::int64_t revision, ByteView shards);
};

}  // namespace fetool::store
