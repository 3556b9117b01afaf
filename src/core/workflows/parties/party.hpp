#pragma once

#include <filesystem>
#include <functional>

#include "core/format/message.hpp"
#include "core/store/devices.hpp"
#include "core/workflows/common/call.hpp"
#include "core/workflows/common/setup_folder.hpp"

// A party's folder holds party.key (its secrets, and the public keys of the parties that are not
// devices), identity.pub (its own public keys) and state.db (its store).
namespace fetool {

constexpr std::string_view party_key_name = "party.key";
constexpr std::string_view party_database_name = "state.db";

// The kinds of file that every protocol has.
std::vector<FileKind> with_party_kinds(std::vector<FileKind> kinds);

// One party at work. It lasts as long as its key's FileReader does.
class Party {
 public:
  // `key` is unlocked, and not yet read.
  explicit Party(FileReader& key);
  // The party whose step this is, or in a step for everyone, the one with this role.
  explicit Party(Call& call) : Party(call.key()) {}
  Party(Call& call, std::string_view role) : Party(call.key_of(role)) {}

  const Setup& setup() const { return key_.header().setup; }
  const FileReader& key_file() const { return key_; }
  const Identity& identity() const { return identity_; }
  const std::string& name() const { return identity_.public_part().name; }
  const std::string& role() const { return identity_.public_part().role; }
  const std::vector<PublicIdentity>& fixed_parties() const { return fixed_parties_; }
  // A secret that only this party can work out, and need not store.
  Seed derived_seed(std::string_view purpose, ByteView subject) const;
  // The chunks that the scheme added at setup.
  const HeldChunks& scheme_keys() const { return chunks_; }
  // Replaces the key file, whole, with one that has the scheme's chunks that `write` makes from
  // those on the disk now. This object goes on seeing the old ones.
  void rewrite_scheme_keys(Passphrase& passphrase,
                           const std::function<void(const HeldChunks&, ChunkWriter&)>& write);

  // A usage error if the key came through a pipe.
  std::filesystem::path folder() const;
  const store::Database& database();

  // The party or device of this name. An unknown one is bad input, and a revoked one is refused.
  PublicIdentity peer(const std::string& name);

  MessageWriter start_message(Sink& sink, std::string_view kind,
                              Json details = Json::object()) const;
  // Checks the kind, the setup and the signature, and that a listed party of `sender_role` sent it.
  Message receive(FileReader& file, std::string_view kind, std::string_view sender_role);
  Message receive(Input& input, std::string_view kind, std::string_view sender_role);

 private:
  FileReader& key_;
  HeldChunks chunks_;
  Identity identity_;
  std::vector<PublicIdentity> fixed_parties_;
  std::optional<store::Database> database_;
};

// What a scheme adds to a new party's folder. Either may be empty.
struct PartyContents {
  std::function<void(std::string_view role, ChunkWriter&)> write_keys;
  std::function<void(std::string_view role, const store::Database&)> write_rows;
};

// A folder for each of the workflow's roles, all known to each other.
void create_parties(SetupFolder& folder, const PartyContents& contents);

// One party's files, in `subfolder` ("" or "name/"). `known` is every party that it should accept.
void write_party(SetupFolder& folder, const std::string& subfolder, const PublicIdentity& identity,
                 const Seed& seed, const std::vector<PublicIdentity>& known,
                 const PartyContents& contents);

// For `inspect`, which leaves the key locked: its party's store, if that lies beside it.
std::optional<store::Database> store_beside(const FileReader& key);

bool is_device_role(const Workflow& workflow, std::string_view role);

}  // namespace fetool
