#pragma once

#include <filesystem>
#include <functional>

#include "core/base/error.hpp"
#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/identity.hpp"
#include "core/protocol/results.hpp"
#include "core/store/database.hpp"
#include "core/store/people.hpp"

namespace fetool {

class Site;

// A party's folder holds party.key (its secrets, and the public keys of the parties that are not
// devices), identity.pub (its own public keys) and state.db (its store).
constexpr std::string_view party_key_name = "party.key";
constexpr std::string_view party_identity_name = "identity.pub";
constexpr std::string_view party_database_name = "state.db";

constexpr std::string_view server_role = "server";
constexpr std::string_view shard_role = "shard";

// The party whose key this is: the role of a party's folder, or else the key's kind.
std::string party_of(const Header& key);

// Values for some of the parameters that can be set.
struct NewParams {
  Json values = Json::object();
};

// One party, with its keys and its store. It is opened once, and can then answer any number of
// messages. Each role of a protocol derives from it, and has a method for each of its steps.
class Party {
 public:
  // `key` is unlocked, and not yet read. It borrows both.
  Party(Site& site, FileReader& key);
  Party(const Party&) = delete;
  Party& operator=(const Party&) = delete;
  virtual ~Party() = default;

  Site& site() const { return site_; }
  const Setup& setup() const { return key_.header().setup; }
  const FileReader& key_file() const { return key_; }
  const Identity& identity() const { return identity_; }
  const std::string& name() const { return identity_.public_part().name; }
  const std::string& role() const { return identity_.public_part().role; }
  const std::vector<PublicIdentity>& fixed_parties() const { return fixed_parties_; }
  // A secret that only this party can work out, and need not store.
  Seed derived_seed(std::string_view purpose, ByteView subject) const;

  // The chunks that the scheme added to the key file, as they were when the party was opened.
  const HeldChunks& scheme_keys() const { return chunks_; }
  // The same as they are on the disk now.
  void read_scheme_keys(const std::function<void(const HeldChunks&)>& read) const;
  // Replaces the key file, whole, with one that has the chunks that `write` makes from those.
  void rewrite_scheme_keys(const std::function<void(const HeldChunks&, ChunkWriter&)>& write);

  // A usage error if the key came through a pipe.
  std::filesystem::path folder() const;
  const store::Database& database();
  void close_store() { database_.reset(); }
  // A failure of the system if the store that is open is no longer the folder's.
  void require_current_store();

  // The party or device of this name. An unknown one is bad input, and a revoked one is refused.
  PublicIdentity peer(const std::string& name);

  // The operator's changes to the parameters, and all the parameters with those, as the store has
  // them now. These five are in tuning.cpp.
  std::string tuning();
  Json params();
  // With no changes, it only gives those in force.
  Tuned tune(const NewParams& changes);
  GalleryState describe_gallery();
  // With the gallery locked: refused by policy if it has changed since describe_gallery() gave
  // this, unless this is empty.
  void require_revision(const std::string& expected);
  // Of a gallery that can be searched. It never comes back to an earlier value.
  virtual std::string revision() { return {}; }

  // Does now what the first message would otherwise wait for.
  virtual void load_keys() {}
  // The name of the gallery's key, at a server that has one; and whether this party has yet to
  // change to that key.
  virtual std::string gallery_key() { return {}; }
  virtual bool is_behind(const std::string& /*gallery_key*/) { return false; }

  // Of the probe that this party has just made. A route takes it, and awaits that one's answer.
  std::optional<store::Tag> probe_tag;

 private:
  FileReader current_key() const;

  Site& site_;
  FileReader& key_;
  HeldChunks chunks_;
  Identity identity_;
  std::vector<PublicIdentity> fixed_parties_;
  std::optional<store::Database> database_;
  std::uint64_t store_inode_ = 0;
};

// For a key that stays locked: its party's store, if that lies beside it.
std::optional<store::Database> store_beside(const FileReader& key);

}  // namespace fetool
