#pragma once

#include "core/protocol/identification/member.hpp"
#include "core/protocol/identification/server.hpp"
#include "core/protocol/protocol.hpp"
#include "core/protocol/tuning.hpp"

namespace fetool::identification {

constexpr FileKind block_kind{store::gallery_block_kind, FileKind::issued_key, false,
                              "the server and its shards"};

// A protocol's own exchanges, and the commands that every 1:N gallery has. `callers` are the roles
// that enrol or search, and so must be able to catch up with a re-keying.
inline std::vector<Exchange> with_gallery_commands(const std::vector<std::string_view>& callers,
                                                   std::vector<Exchange> exchanges) {
  exchanges.push_back({.steps = {step({server_role}, {}, &Server::latest_update),
                                 step(callers, {}, &Member::take_update)},
                       .starters = callers,
                       .use = Exchange::catching_up});
  add_tuning_exchanges(exchanges, {server_role});
  // With the whole folder, this also sees to the other parties' logs.
  exchanges.push_back({"gallery remove", {step({server_role}, "gallery remove", &Server::remove)}});
  exchanges.push_back({{},
                       {step({server_role}, "gallery list", &Server::list),
                        step({server_role}, "gallery unlock", &Server::unlock),
                        step({server_role}, "gallery check", &Server::check),
                        step({server_role}, "gallery split", &Server::split),
                        step({shard_role}, "gallery check", &Shard::check)}});
  return exchanges;
}

}  // namespace fetool::identification
