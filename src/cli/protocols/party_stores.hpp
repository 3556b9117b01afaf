#pragma once

#include "cli/commands/call.hpp"
#include "core/protocol/protocol.hpp"

// For the commands that every party with a store has.
namespace fetool {

// Whether it is a 1:1 protocol.
inline bool is_login(const Protocol& protocol) {
  return protocol.find_role(shard_role) == nullptr;
}

// Whether a party of this role has a step in that command.
bool takes_part(const Protocol& protocol, std::string_view role, std::string_view command);

// The whole folder, and every role but a shard.
std::vector<std::string_view> parties_with_stores(const Protocol& protocol);

// A party's store, to read. That takes no passphrase, so a monitor can do it.
struct PartyStore {
  explicit PartyStore(const FileReader& key);

  std::string name;
  std::string role;
  store::Database database;
};

}  // namespace fetool
