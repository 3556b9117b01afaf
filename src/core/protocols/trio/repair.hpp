#pragma once

#include "core/protocol/exchange.hpp"
#include "core/protocols/trio/key_file.hpp"

// One server's gallery follows from the other two. No route carries a repair: each of those two
// servers' operators must run its step, or one server could ask for a second share.
namespace fetool::trio {

struct Repaired {
  std::string server;
  std::int64_t people = 0;
  bool lacks_keys = false;  // Until a re-keying.
};

// For setup: each server's seed, under a pad that takes both of the others' seeds.
identification::StoredKey escrow_of(const std::array<Seed, server_count>& seeds);

// With the whole folder: the server that has no folder, is out of step with the other two, or has
// been left without keys. Nothing if all is well, and bad input if no two agree.
std::optional<std::size_t> server_to_repair(Site& site);
// Writes the folder of a server that has none, with its old identity and an empty gallery. Returns
// the path of its key.
std::filesystem::path recreate_server(Site& site, std::size_t lost);
std::vector<Step> repair_steps(std::size_t server);

}  // namespace fetool::trio
