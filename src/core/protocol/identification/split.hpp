#pragma once

#include "core/protocol/identification/shard.hpp"

// The server stays the one owner of its gallery, and deals copies of the blocks out to shards. So
// enrolling, removing and re-keying know nothing of them, and no id can be in two.
namespace fetool::identification {

struct SplitOrder {
  std::filesystem::path target;
  std::optional<std::size_t> shards;       // By default, as many as last time.
  std::shared_ptr<Passphrase> passphrase;  // For the shards' keys, if they are to have one.
  bool may_unprotect = false;              // Shards that have had a passphrase.
};

struct Split {
  std::size_t shards = 0;
  std::size_t empty_shards = 0;
  std::int64_t templates = 0;
};

// As many as the order says, or else as the last split made.
std::size_t shards_wanted(const SplitOrder& order, const store::Database& database);
// Refuses a target that the order must not write to, and asks for the shards' passphrase. Returns
// the shards there that are no longer wanted.
std::vector<std::filesystem::path> prepare_split(const SplitOrder& order, const Setup& setup,
                                                 std::size_t shards);

// Writes the shards, or brings them up to date, and records them. `lock` locks the gallery.
Split split_gallery(Party& server, const GalleryFormat& format, const SplitOrder& order,
                    const std::function<const store::BlockGallery&()>& lock);

// Bad input if there has been no split, or the gallery has changed since.
std::vector<ShardEntry> shards_of_last_split(Party& server, const store::BlockGallery& gallery);

// Opens that shard's hidden roster.
Seed roster_key(const Party& server, const PublicIdentity& shard);

}  // namespace fetool::identification
