#pragma once

#include "core/workflows/parties/shard.hpp"

// The server stays the one owner of its gallery, and deals copies of the blocks out to shards. So
// enrolling, removing and re-keying know nothing of them, and no id can be in two.
namespace fetool {

OptionSpecs split_options();

// What a protocol adds to a shard.
struct ShardContents {
  // The shard's part of the roster, as the deciding party reads it.
  std::function<SecretBytes(const store::Roster&)> roster_to_bytes;
  // Optional: the file of the server's folder that goes with the gallery's key. It ends in ".keys".
  std::function<std::string(const std::string& key_name)> keys_file;
};

// The step of `gallery split`. It writes the shards, or brings them up to date, and records them.
void split_gallery(Call& call, Party& server, std::size_t slots_per_block,
                   const ShardContents& contents);

// The shards of the last split. Bad input if there is none, or the gallery has changed since.
std::vector<ShardEntry> current_shards(Party& server, const KeyedGallery& gallery);

// Opens that shard's hidden roster.
Seed roster_key(const Party& server, const PublicIdentity& shard);

}  // namespace fetool
