#pragma once

#include "core/store/one_time_keys.hpp"
#include "core/store/restores.hpp"

namespace fetool::store {

// The numbers of the one-time keys that monchi's server has yet to give to a search. A server that
// has been told of no pool counts on without end, and only the holders find that keys have run
// out, when it is too late to use those that were left. The caller holds a Transaction around any
// change.
class KeyStock {
 public:
  explicit KeyStock(const Database& database) : database_(database) {}

  // The first number that no search has taken.
  std::int64_t next_key() const;
  bool knows_pools() const { return !pools().empty(); }
  // The first number after every search and every known pool.
  std::int64_t end_key() const;
  // How many more times `reserve` would give this many keys, out of the known pools.
  std::int64_t runs_left(std::int64_t count) const;

  // The holders have these keys too. It does no harm to be told twice.
  void add_pool(KeyRange keys) const;
  // The same for a pool that may be older or newer than a restore: the server's own, or that of a
  // holder, which has then lost all earlier pools.
  void add_pool(KeyRange keys, std::int64_t serial, const Epochs& epochs) const;
  // The holders have just these left, each its own.
  void set_pools(const std::vector<KeyRange>& first, const std::vector<KeyRange>& second) const;

  // For a restored server, which cannot know which keys have been used. It knows of none until it
  // catches up, or is given a pool that was dealt after the restore.
  void lose_track() const;
  bool has_lost_track() const;
  // Goes by what the holders have.
  void catch_up(const HeldKeys& first, const HeldKeys& second) const;

  // The first of `count` numbers in a row, for one search alone. Nothing, with nothing
  // changed, if the known pools have no such run.
  std::optional<std::int64_t> reserve(std::int64_t count) const;
  // For a search that failed before it gave anything out. Does nothing once another has followed.
  void give_back(KeyRange keys) const;

 private:
  // What is left of each, in order. No two touch, and one that is used up is empty.
  std::vector<KeyRange> pools() const;
  void resume_at(std::int64_t key) const;
  void store_pools(std::vector<KeyRange> ranges) const;

  const Database& database_;
};

}  // namespace fetool::store
