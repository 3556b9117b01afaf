#pragma once

#include "core/protocol/party.hpp"
#include "core/protocol/results.hpp"
#include "core/store/block_gallery.hpp"

// A shard is a read-only copy of some of a gallery's blocks, which the server writes (split.hpp).
// Its folder has those blocks and party.key, and no store, so any copy of it can do its work.
namespace fetool::identification {

// A gate of monchi opens two files for each, and a process may have 1,024.
constexpr std::int64_t most_shards = 256;

// "shard-3"
std::string shard_name(std::size_t number);

// What a protocol keeps in a gallery's folder, at the server and at a shard alike.
class GalleryFormat {
 public:
  virtual ~GalleryFormat() = default;

  virtual std::size_t slots_per_block() const = 0;
  // Bad input if the block is damaged.
  virtual void check_block(const Party& owner, FileReader file,
                           const store::GalleryBlock& block) const = 0;
  // The order in which a search takes these templates. A protocol that cannot have two of one
  // person side by side lists a block once for each layer, with other slots live each time.
  virtual store::Roster arrange(store::Roster roster) const { return roster; }
  // Who is in these blocks, as the party that decides reads it.
  virtual SecretBytes roster_to_bytes(store::Roster roster) const = 0;

  // Optional: the file that goes with the gallery's key of this name. It ends in ".keys".
  virtual std::string keys_file(const std::string& /*key*/) const { return {}; }
  virtual void check_keys(const Party& /*owner*/, const std::string& /*key*/) const {}
};

using OpenBlock = std::function<FileReader(const store::GalleryBlock&)>;

// Reads every block, and the keys.
void check_blocks(const GalleryFormat& format, const Party& owner, const std::string& key,
                  std::span<const store::GalleryBlock> blocks, const OpenBlock& open);

// What the server vouches for. The identity follows from the shard's contents, so it is also what
// tells a stale shard from a current one.
struct ShardEntry {
  PublicIdentity identity;
  std::int64_t templates = 0;
  Digest roster{};  // Of the hidden roster.

  void write(ByteWriter& out) const;
};
// Of every shard in turn, and at least one.
std::vector<ShardEntry> read_shard_entries(ByteReader& in);

// A shard carries its ids to whoever decides, and cannot read them. This hides them, or shows them
// again. A key serves one roster only, so there is no nonce, and the bytes are always the same.
SecretBytes toggle_roster(ByteView roster, const Seed& key);
Digest roster_digest(ByteView hidden);

// The chunk of party.key that lists a shard's blocks. The hidden roster follows it.
SecretBytes blocks_to_bytes(const std::vector<store::GalleryBlock>& blocks);

// A shard at work.
class Shard : public Party {
 public:
  Shard(Site& site, FileReader& key, std::unique_ptr<GalleryFormat> format);

  std::size_t number() const { return number_; }
  ByteView hidden_roster() const { return scheme_keys()[1]; }

  Checked check();

 protected:
  // Of the gallery's key.
  const std::string& key_name() const { return key_name_; }
  const std::vector<store::GalleryBlock>& blocks() const { return blocks_; }
  OpenBlock opener() const;
  // Bad input unless the plan of the job `name` lists this shard as it is now.
  void require_listed(const std::vector<ShardEntry>& shards, const std::string& name) const;

 private:
  std::unique_ptr<GalleryFormat> format_;
  std::size_t number_ = 0;
  std::size_t count_ = 0;  // Of the shards in its split.
  std::string key_name_;
  std::vector<store::GalleryBlock> blocks_;
  std::int64_t templates_ = 0;
};

}  // namespace fetool::identification
