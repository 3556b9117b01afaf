#pragma once

#include "core/protocols/monchi/refill.hpp"
#include "core/protocols/monchi/rekeying.hpp"

namespace fetool::monchi {

struct DealOrder {
  std::int64_t searches = 0;
  // By default the capacity, or beside the server its gallery if that is larger.
  std::optional<std::int64_t> templates;
  std::optional<std::int64_t> first_key;  // By default, after the last pool.
  store::Epochs epochs;                   // Those that the dealer has yet to be told.
  std::int64_t least_key = 0;             // For that default.
};

struct Dealt {
  std::int64_t searches = 0;
  std::int64_t templates = 0;
  bool went_by_capacity = false;  // It could not see the gallery, and was not told its size.
};

// Makes the one-time keys and the gallery's keys, and keeps none of them.
class Dealer : public Party {
 public:
  using Party::Party;

  Pool deal(const DealOrder& order);
  // At the server's request, within the budget.
  Pool refill(const RefillOrder& order);
  // The keys that it deals in a day at the server's request.
  std::int64_t budget();
  NewKeys make_keys();
};

}  // namespace fetool::monchi
