#pragma once

#include "core/protocol/protocol.hpp"
#include "core/protocols/monchi/messages.hpp"

// How a server that has routes keeps the pool filled.
namespace fetool::monchi {

// A holder's word on what it has left. It travels only over a route.
struct Stock {
  static constexpr MessageKind kind{"stock", {holder_roles[0], holder_roles[1]}, "anyone"};

  store::HeldKeys keys;
  store::Epochs epochs;

  static constexpr std::string_view shares_of = "pools";
  static bool goes_with(const Stock& /*other*/) { return true; }
  void fields(Wire& wire);
};

// What the server asks of the dealer.
struct RefillOrder {
  std::int64_t searches = 0;
  std::int64_t least_searches = 0;  // That are of use, if the budget is short.
  std::int64_t templates = 0;
  std::int64_t least_key = 0;
  store::Epochs epochs;

  void fields(Chunk& chunk);
};

// Taking stock, and refilling.
std::vector<Exchange> refill_exchanges();

// As Protocol::upkeep.
bool keep_pool_filled(Party& server, routes::Router& router, bool is_urgent,
                      const std::optional<Error>& refused);

}  // namespace fetool::monchi
