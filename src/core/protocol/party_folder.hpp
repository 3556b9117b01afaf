#pragma once

#include "core/protocol/protocol.hpp"

// Writing the folders of new parties.
namespace fetool {

// What a scheme adds to a new party's folder. Either may be empty.
struct PartyContents {
  std::function<void(std::string_view role, ChunkWriter&)> write_keys;
  std::function<void(std::string_view role, const store::Database&)> write_rows;
};

// A folder for each of the protocol's roles, all known to each other. Their seeds are fresh, unless
// `seed_of` gives them.
void create_parties(const Protocol& protocol, SetupFolder& folder, const PartyContents& contents,
                    const std::function<Seed(std::string_view role)>& seed_of = {});

// One party's files, in `subfolder` ("" or "name/"). `known` is every party that it should accept.
void write_party(const Protocol& protocol, SetupFolder& folder, const std::string& subfolder,
                 const PublicIdentity& identity, const Seed& seed,
                 const std::vector<PublicIdentity>& known, const PartyContents& contents);

}  // namespace fetool
