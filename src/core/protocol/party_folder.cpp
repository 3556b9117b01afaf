#include "core/protocol/party_folder.hpp"

#include "core/random/system.hpp"
#include "core/store/devices.hpp"
#include "core/store/owner.hpp"

namespace fetool {

void write_party(const Protocol& protocol, SetupFolder& folder, const std::string& subfolder,
                 const PublicIdentity& identity, const Seed& seed,
                 const std::vector<PublicIdentity>& known, const PartyContents& contents) {
  const Json details{{"party", identity.role}, {"name", identity.name}};
  folder.write(subfolder + std::string(party_key_name), "party-key", details, [&](FileWriter& out) {
    out.chunk(seed);
    ByteWriter fixed;
    for (const PublicIdentity& other : known) {
      if (!protocol.is_device(other.role)) {
        other.write(fixed);
      }
    }
    out.chunk(fixed.view());
    if (contents.write_keys) {
      contents.write_keys(identity.role, out);
    }
  });
  folder.write(subfolder + std::string(party_identity_name), "identity", details,
               [&](FileWriter& out) {
                 ByteWriter own;
                 identity.write(own);
                 out.chunk(own.view());
               });

  const store::Database database(folder.draft() / subfolder / party_database_name,
                                 store::party_schema(), store::Database::Opening::or_create);
  store::Transaction transaction(database);
  store::set_owner(database, identity);
  for (const PublicIdentity& other : known) {
    if (protocol.is_device(other.role)) {
      store::Devices(database).add(other);
    }
  }
  if (contents.write_rows) {
    contents.write_rows(identity.role, database);
  }
  transaction.commit();
}

void create_parties(const Protocol& protocol, SetupFolder& folder, const PartyContents& contents,
                    const std::function<Seed(std::string_view)>& seed_of) {
  std::vector<Seed> seeds;
  std::vector<PublicIdentity> parties;
  for (const Role& role : protocol.roles) {
    if (const std::string name(role.name); role.kind != Role::shard) {
      parties.push_back(
          Identity(name, name, seeds.emplace_back(seed_of ? seed_of(name) : random::fresh_seed()))
              .public_part());
    }
  }
  for (std::size_t i = 0; i < parties.size(); ++i) {
    write_party(protocol, folder, parties[i].name + '/', parties[i], seeds[i], parties, contents);
  }
}

}  // namespace fetool
