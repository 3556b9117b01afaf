#include "core/workflows/parties/party.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/owner.hpp"

namespace fetool {
namespace {

Identity read_identity(const FileReader& key, ByteReader in) {
  Seed seed;
  in.fill(seed);
  in.expect_end();
  const std::string name =
      at_place(key.name(), [&] { return text_field(key.header().details, "name"); });
  return {name, party_of(key.header()), seed};
}

}  // namespace

std::vector<FileKind> with_party_kinds(std::vector<FileKind> kinds) {
  kinds.push_back({"party-key", FileKind::setup_key, true, "the party that it names, alone"});
  kinds.push_back({"identity", FileKind::issued_key, false, "anyone"});
  return kinds;
}

bool is_device_role(const Workflow& workflow, std::string_view role) {
  const auto found = std::ranges::find(workflow.roles, role, &Role::name);
  return found != workflow.roles.end() && found->kind != Role::single;
}

std::optional<store::Database> store_beside(const FileReader& key) {
  const std::filesystem::path folder = folder_of(key.source().path().value());
  if (!std::filesystem::exists(folder / party_database_name)) {
    return std::nullopt;
  }
  store::Database database(folder / party_database_name, store::party_schema(),
                           store::Database::Opening::read_only);
  if (std::filesystem::exists(folder / "identity.pub")) {
    FileReader identity(Source::open(folder / "identity.pub"));
    identity.expect("identity", key.header().setup);
    ByteReader in = identity.fields();
    store::require_owner(database, PublicIdentity::read(in));
  }
  return database;
}

Party::Party(FileReader& key)
    : key_(key), chunks_(key.hold_chunks()), identity_(read_identity(key, chunks_.fields(0))) {
  for (ByteReader in = chunks_.fields(1); !in.at_end();) {
    fixed_parties_.push_back(PublicIdentity::read(in));
  }
  chunks_.drop_first();
  chunks_.drop_first();
}

void Party::rewrite_scheme_keys(Passphrase& passphrase,
                                const std::function<void(const HeldChunks&, ChunkWriter&)>& write) {
  const store::Transaction one_at_a_time(database());
  FileReader current(Source::open(key_.source().path().value()));
  current.expect(key_.header().kind, setup());
  current.unlock(passphrase);
  HeldChunks chunks = current.hold_chunks();
  OutputFile file(current.name(), {.secret = true, .replace = true});
  FileWriter out(file, current.header(), current.is_protected() ? &passphrase : nullptr,
                 file.name());
  for (int own = 0; own < 2; ++own) {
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
        .with_hint("give -k the party's folder");
  }
  return folder_of(*path);
}

const store::Database& Party::database() {
  if (!database_) {
    database_.emplace(folder() / party_database_name, store::party_schema(),
                      store::Database::Opening::existing);
    store::require_owner(*database_, identity_.public_part());
  }
  return *database_;
}

PublicIdentity Party::peer(const std::string& name) {
  const auto fixed = std::ranges::find(fixed_parties_, name, &PublicIdentity::name);
  if (fixed != fixed_parties_.end()) {
    return *fixed;
  }
  const auto device = store::Devices(database()).find(name);
  if (!device) {
    throw bad_input("the {} does not know the device {}", role(), in_quotes(name))
        .with_hint("`fetool device add --identity` introduces it");
  }
  if (device->revoked) {
    throw refusal("the device {} has been revoked", in_quotes(name));
  }
  return device->identity;
}

MessageWriter Party::start_message(Sink& sink, std::string_view kind, Json details) const {
  return {sink, {std::string(kind), setup(), std::move(details)}, identity_};
}

Message Party::receive(FileReader& file, std::string_view kind, std::string_view sender_role) {
  file.expect(kind, setup());
  const std::string claimed = claimed_sender(file);
  PublicIdentity sender = at_place(file.name(), [&] { return peer(claimed); });
  if (sender.role != sender_role) {
    throw bad_input("{}: is from {}, and only the {} may send {}", file.name(), sender.name,
                    sender_role, describe_kind(kind));
  }
  Message message(file, std::move(sender));
  // The sender sets the pace of a pipe, and may have been revoked since its header came.
  at_place(file.name(), [&] { peer(claimed); });
  return message;
}

Message Party::receive(Input& input, std::string_view kind, std::string_view sender_role) {
  return receive(input.file(kind, setup()), kind, sender_role);
}

void write_party(SetupFolder& folder, const std::string& subfolder, const PublicIdentity& identity,
                 const Seed& seed, const std::vector<PublicIdentity>& known,
                 const PartyContents& contents) {
  const auto is_device = [&](const PublicIdentity& other) {
    return is_device_role(folder.workflow(), other.role);
  };
  const Json details{{"party", identity.role}, {"name", identity.name}};
  folder.write(subfolder + std::string(party_key_name), "party-key", details, [&](FileWriter& out) {
    out.chunk(seed);
    ByteWriter fixed;
    for (const PublicIdentity& other : known) {
      if (!is_device(other)) {
        other.write(fixed);
      }
    }
    out.chunk(fixed.view());
    if (contents.write_keys) {
      contents.write_keys(identity.role, out);
    }
  });
  folder.write(subfolder + "identity.pub", "identity", details, [&](FileWriter& out) {
    ByteWriter own;
    identity.write(own);
    out.chunk(own.view());
  });

  const store::Database database(folder.draft() / subfolder / party_database_name,
                                 store::party_schema(), store::Database::Opening::or_create);
  store::Transaction transaction(database);
  store::set_owner(database, identity);
  for (const PublicIdentity& other : known) {
    if (is_device(other)) {
      store::Devices(database).add(other);
    }
  }
  if (contents.write_rows) {
    contents.write_rows(identity.role, database);
  }
  transaction.commit();
}

void create_parties(SetupFolder& folder, const PartyContents& contents) {
  std::vector<Seed> seeds;
  std::vector<PublicIdentity> parties;
  for (const Role& role : folder.workflow().roles) {
    const std::string name(role.name);
    parties.push_back(Identity(name, name, seeds.emplace_back(random::fresh_seed())).public_part());
  }
  for (std::size_t i = 0; i < parties.size(); ++i) {
    write_party(folder, parties[i].name + '/', parties[i], seeds[i], parties, contents);
  }
}

}  // namespace fetool
