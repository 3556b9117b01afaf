#pragma once

#include <vector>

#include "core/store/clock.hpp"

namespace fetool::store {

// The probes that a server has taken from each device, or for each claimed id. An hour starts with
// the first probe that falls in no earlier one. The caller holds a Transaction around any change.
class Quotas {
 public:
  enum Kind : std::uint8_t { of_devices, of_ids };
  struct Use {
    std::string name;
    std::int64_t probes = 0;
    std::int64_t seconds_left = 0;  // Of its hour.
  };

  Quotas(const Database& database, Kind kind, Time time)
      : database_(database), kind_(kind), now_(milliseconds_of(time)) {}

  // Counts all the probes, or is refused by policy. A quota of 0 is none, and counts nothing.
  void spend(const std::string& name, std::int64_t probes, std::int64_t quota) const;
  // Undoes what this object has spent, unless another hour has begun.
  void refund(const std::string& name, std::int64_t probes) const;
  void forget(const std::string& name) const;
  // Those whose hour is running.
  std::vector<Use> in_use() const;

 private:
  Use read_use(const Query& row) const;

  const Database& database_;
  std::int64_t kind_;
  std::int64_t now_;
};

}  // namespace fetool::store
