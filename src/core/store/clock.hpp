#pragma once

#include <chrono>
#include <string>

#include "core/store/database.hpp"

// The time by which a party's expiries, lockouts and quotas run. It is the wall clock's until that
// is set back. Then it runs on by the time since boot, and stays ahead, so it means nothing to
// another party or to a person: only the difference of two times of one store does.
namespace fetool::store {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

// As a column holds it.
inline std::int64_t milliseconds_of(Time time) {
  return time.time_since_epoch().count();
}

constexpr std::int64_t hour_milliseconds = 3'600'000;

// Rounded up, for telling someone how long to wait.
inline std::int64_t whole_seconds(std::int64_t milliseconds) {
  return (milliseconds + 999) / 1000;
}

// What a machine's clocks say at one moment.
struct Clocks {
  Time wall;
  std::chrono::milliseconds uptime{};  // Cannot be set, and counts while the machine sleeps.
  std::string boot;                    // The kernel's random name for it; empty without /proc.
  std::string host;
};
Clocks read_clocks();

// Never earlier than a time that has been committed. The caller holds a Transaction, as this
// records the reading.
Time now(const Database& database, const Clocks& clocks = read_clocks());
// The same time, for a report that decides nothing. It is not recorded.
Time peek_time(const Database& database, const Clocks& clocks = read_clocks());

}  // namespace fetool::store
