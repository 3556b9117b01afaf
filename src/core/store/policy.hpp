#pragma once

#include "core/store/database.hpp"

namespace fetool::store {

// What the operator of a party may change while it is in use.
struct Policy {
  static constexpr std::int64_t most_log_days = 3650;
  static constexpr std::int64_t highest_quota = 1'000'000'000;

  static Policy of(const Database& database);
  // The caller holds a Transaction.
  void save(const Database& database) const;

  bool log_ids = false;
  std::int64_t log_days = 0;
  std::int64_t id_quota = 0;  // Probes an hour that claim one id in a 1:N gallery; 0 is no limit.
  std::string tuning;  // The parameters that differ from the setup's, as JSON; empty if none do.
};

}  // namespace fetool::store
