#pragma once

#include "core/store/restores.hpp"

namespace fetool::store {

// What monchi's dealer remembers, which is only how far it has counted, and the holders' epochs.
// The caller holds a Transaction around any change.
class Dealer {
 public:
  // Once, at setup.
  static void create(const Database& database);
  explicit Dealer(const Database& database) : database_(database) {}

  // The first one-time key after all that have been dealt.
  std::int64_t next_key() const;
  // Counts a deal of keys that end here, and returns its serial. Serials follow the time, so they
  // still rise after the dealer is restored from a backup.
  std::int64_t add_deal(std::int64_t end_key) const;
  // Every later pool names them. A new one moves the numbers on, as skip_to_unused does, so that no
  // message from before that restore names a key that the holder will have.
  void note_epochs(const Epochs& epochs) const;
  // Past all that may have been dealt since a backup.
  void skip_to_unused() const;
  // For a new gallery key: above every earlier one, and above `known`.
  std::int64_t add_generation(std::int64_t known) const;

  // The keys that it may deal in 24 hours at the server's request, if the operator has said.
  std::optional<std::int64_t> budget() const;
  void set_budget(std::int64_t keys) const;
  // Those that it has. Older refills are forgotten, so this is a change.
  std::int64_t refilled_in_a_day() const;
  void add_refill(std::int64_t keys) const;

 private:
  const Database& database_;
};

}  // namespace fetool::store
