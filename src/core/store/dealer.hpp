#pragma once

#include "core/store/database.hpp"

namespace fetool::store {

// What monchi's dealer remembers, which is only how far it has counted. The caller holds a
// Transaction around any change.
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
  // For a new gallery key: above every earlier one, and above `known`.
  std::int64_t add_generation(std::int64_t known) const;

 private:
  const Database& database_;
};

}  // namespace fetool::store
