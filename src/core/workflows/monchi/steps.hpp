#pragma once

#include <array>

#include "core/workflows/monchi/protocol.hpp"
#include "core/workflows/parties/party.hpp"

// What each party does for each verb. workflow.cpp has the table.
namespace fetool::monchi {

constexpr std::array<std::string_view, 2> holder_roles{"holder-0", "holder-1"};

inline unsigned holder_number(const Party& holder) {
  return holder.role() == holder_roles[0] ? 0 : 1;
}

// Keys are numbered below this, which JSON tools can still count to.
constexpr std::int64_t most_key_number = std::int64_t{1} << 52;
constexpr std::int64_t most_keys_dealt = 10'000'000'000;

// enrolment.cpp
void enroll_here(Call& call);
void enroller_enroll(Call& call);
void server_enroll(Call& call);
void list_gallery(Call& call);
void remove_from_gallery(Call& call);
void check_gallery(Call& call);
void check_shard(Call& call);

// search.cpp
void match_here(Call& call);
void gate_encrypt(Call& call);
void gate_match(Call& call);

// server.cpp
void server_evaluate(Call& call);
void server_split(Call& call);
void server_scatter(Call& call);
void shard_evaluate(Call& call);

// pool.cpp
void dealer_keygen(Call& call);
void take_pool(Call& call);
// For `inspect`: what a server knows of the one-time keys.
Json stock_facts(const store::Database& database);
// With the command that deals enough keys for these probes and some more, numbered from `first`.
std::string refill_hint(std::int64_t probes, std::int64_t templates, std::int64_t first);

// holder.cpp
void holder_mask(Call& call);
void holder_compare(Call& call);

// rekey.cpp
void rekey_here(Call& call);
void dealer_rekey(Call& call);
void server_start_rekey(Call& call);
void holder_rekey(Call& call);
void server_finish_rekey(Call& call);
void take_key_update(Call& call);

}  // namespace fetool::monchi
