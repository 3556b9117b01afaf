#pragma once

#include <span>
#include <vector>

#include "core/store/clock.hpp"
#include "core/store/policy.hpp"

namespace fetool::store {

struct LogEntry {
  // One of those that docs/deployment.md lists, such as "enrolment".
  std::string event;
  std::string device;  // Empty for the operator, or a stranger.
  std::string detail;  // The program's own words, and never a user's.
  std::int64_t count = 1;
  std::string id;
  Time wall{};
};

// What a party has seen happen. Entries lie in lanes, each with its own limit, so that a flood of
// one kind pushes out no other. An event is a lane, but refusals have one for each device and
// cause. The caller holds a Transaction, which is the one that makes the change if there is one.
class Log {
 public:
  static constexpr std::int64_t most_of_an_event = 100'000;
  static constexpr std::int64_t most_of_a_refusal = 1000;

  // Oldest first, and none that is too old to keep. These two need no Transaction.
  static std::vector<LogEntry> read(const Database& database, Time since);
  static std::vector<std::string> ids_held(const Database& database);

  explicit Log(const Database& database, const Clocks& clocks = read_clocks());

  bool keeps_ids() const { return policy_.log_ids; }
  Time time() const { return now_; }

  // The id is left out unless the policy keeps ids. Returns a number for `withdraw`.
  std::int64_t add(const LogEntry& entry) const;
  // An entry for each person if ids are kept, and otherwise one for all.
  void add_people(LogEntry entry, std::span<const std::string> ids) const;
  // The same refusal within a minute only raises the last one's count.
  void add_refusal(const std::string& device, const std::string& cause) const;
  void withdraw(std::int64_t number) const;

  // Their entries stay, with no id.
  void forget(std::span<const std::string> ids) const;

 private:
  std::int64_t append(const std::string& lane, std::int64_t most, const LogEntry& entry) const;

  const Database& database_;
  Policy policy_;
  Time wall_;
  Time now_;
};

}  // namespace fetool::store
