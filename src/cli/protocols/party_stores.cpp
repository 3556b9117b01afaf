#include "cli/protocols/party_stores.hpp"

#include <algorithm>

#include "core/base/remedy.hpp"

namespace fetool {
namespace {

store::Database required_store(const FileReader& key) {
  if (!key.source().path()) {
    throw usage_error("{}: a piped key has no store", key.name())
        .with_remedy(Remedy::name_party_folder);
  }
  auto database = store_beside(key);
  if (!database) {
    throw bad_input("{}: is missing", (folder_of(key.name()) / party_database_name).string());
  }
  return std::move(*database);
}

}  // namespace

bool takes_part(const Protocol& protocol, std::string_view role, std::string_view command) {
  return std::ranges::any_of(
      std::ranges::find(protocol.exchanges, command, &Exchange::name)->steps,
      [&](const Step& step) { return std::ranges::count(step.roles, role) > 0; });
}

std::vector<std::string_view> parties_with_stores(const Protocol& protocol) {
  std::vector<std::string_view> parties{everyone};
  for (const Role& role : protocol.roles) {
    if (role.kind != Role::shard) {
      parties.push_back(role.name);
    }
  }
  return parties;
}

PartyStore::PartyStore(const FileReader& key)
    : name(at_place(key.name(), [&] { return text_field(key.header().details, "name"); })),
      role(party_of(key.header())),
      database(required_store(key)) {}

}  // namespace fetool
