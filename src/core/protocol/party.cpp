#include "core/protocol/party.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "core/base/output_file.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/store/devices.hpp"
#include "core/store/owner.hpp"

namespace fetool {
namespace {

// The party's seed, and the parties that it knows, come before the scheme's chunks.
constexpr int own_chunks = 2;

Identity read_identity(const FileReader& key, ByteReader in) {
  Seed seed;
  in.fill(seed);
  in.expect_end();
  const std::string name =
      at_place(key.name(), [&] { return text_field(key.header().details, "name"); });
  return {name, party_of(key.header()), seed};
}

std::uint64_t inode_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

std::string party_of(const Header& key) {
  const Json role = key.details.value("party", Json());
  return key.kind == "party-key" && role.is_string() ? role.get<std::string>() : key.kind;
}

std::optional<store::Database> store_beside(const FileReader& key) {
  const std::filesystem::path folder = folder_of(key.source().path().value());
  if (!std::filesystem::exists(folder / party_database_name)) {
    return std::nullopt;
  }
  store::Database database(folder / party_database_name, store::party_schema(),
                           store::Database::Opening::read_only);
  if (std::filesystem::exists(folder / party_identity_name)) {
    FileReader identity(Source::open(folder / party_identity_name));
    identity.expect("identity", key.header().setup);
    ByteReader in = identity.fields();
    store::require_owner(database, PublicIdentity::read(in));
  }
  return database;
}

Party::Party(Site& site, FileReader& key)
    : site_(site),
      key_(key),
      chunks_(key.hold_chunks()),
      identity_(read_identity(key, chunks_.fields(0))) {
  // Under another name it would pass over the parts of messages that are sealed to it.
  if (name() != role() && role() != shard_role && !site.protocol().is_device(role())) {
    key.damaged("its name is not its party's");
  }
  for (ByteReader in = chunks_.fields(1); !in.at_end();) {
    fixed_parties_.push_back(PublicIdentity::read(in));
  }
  for (int own = 0; own < own_chunks; ++own) {
    chunks_.drop_first();
  }
}

FileReader Party::current_key() const {
  FileReader current(Source::open(key_.source().path().value()));
  current.expect(key_.header().kind, setup());
  current.unlock(site_.passphrase());
  return current;
}

void Party::read_scheme_keys(const std::function<void(const HeldChunks&)>& read) const {
  if (!key_.source().path()) {
    read(chunks_);
    return;
  }
  FileReader current = current_key();
  HeldChunks chunks = current.hold_chunks();
  for (int own = 0; own < own_chunks && chunks.size() > 0; ++own) {
    chunks.drop_first();
  }
  read(chunks);
}

void Party::rewrite_scheme_keys(const std::function<void(const HeldChunks&, ChunkWriter&)>& write) {
  const store::Transaction one_at_a_time(database());
  FileReader current = current_key();
  HeldChunks chunks = current.hold_chunks();
  OutputFile file(current.name(), {.secret = true, .replace = true});
  FileWriter out(file, current.header(), current.is_protected() ? &site_.passphrase() : nullptr,
                 file.name());
  for (int own = 0; own < own_chunks; ++own) {
    out.chunk(chunks[0]);
    chunks.drop_first();
  }
  write(chunks, out);
  out.finish();
  file.commit();
}

Seed Party::derived_seed(std::string_view purpose, ByteView subject) const {
  Digest digest = digest_of({label(purpose), identity_.storage_key(), subject});
  Seed seed;
  std::ranges::copy(digest, seed.begin());
  wipe(digest.data(), digest.size());
  return seed;
}

std::filesystem::path Party::folder() const {
  const auto& path = key_.source().path();
  if (!path) {
    throw usage_error("{}: this step needs the party's store, which a piped key lacks", key_.name())
        .with_remedy(Remedy::name_party_folder);
  }
  return folder_of(*path);
}

const store::Database& Party::database() {
  if (!database_) {
    store::Database opened(folder() / party_database_name, store::party_schema(),
                           store::Database::Opening::existing);
    store::require_owner(opened, identity_.public_part());
    store_inode_ = inode_of(opened.path());
    database_.emplace(std::move(opened));
  }
  return *database_;
}

void Party::require_current_store() {
  if (database_ && inode_of(database_->path()) != store_inode_) {
    throw Error(Failure::system, fmt::format("the {}'s store has been replaced", role()))
        .with_remedy(Remedy::try_again);
  }
}

PublicIdentity Party::peer(const std::string& name) {
  const auto fixed = std::ranges::find(fixed_parties_, name, &PublicIdentity::name);
  if (fixed != fixed_parties_.end()) {
    return *fixed;
  }
  const auto device = store::Devices(database()).find(name);
  if (!device) {
    throw bad_input("the {} does not know the device {}", role(), in_quotes(name))
        .with_remedy(Remedy::introduce_device);
  }
  if (device->revoked) {
    throw refusal("the device {} has been revoked", in_quotes(name));
  }
  return device->identity;
}

}  // namespace fetool
