#pragma once

#include <vector>

#include "core/store/quotas.hpp"

namespace fetool::store {

// The logins of each id, successful or not, against a limit for an hour. The hour starts with the
// first that falls in no earlier one. The caller holds a Transaction around any change.
class HourlyLogins {
 public:
  // A limit of 0 is none.
  HourlyLogins(const Database& database, std::int64_t limit, Time time)
      : database_(database), limit_(limit), now_(milliseconds_of(time)) {}

  // Refused by policy unless the id may have another.
  void require_room(const std::string& id) const;
  // The same, and then counts it.
  void count(const std::string& id) const;
  // For the login just counted, if it gives this many more scores than one.
  void count_pictures(const std::string& id, std::int64_t further) const;
  // The ids that have had all theirs for this hour.
  std::vector<Quotas::Use> at_limit() const;

 private:
  const Database& database_;
  std::int64_t limit_;
  std::int64_t now_;
};

}  // namespace fetool::store
