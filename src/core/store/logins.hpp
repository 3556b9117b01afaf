#pragma once

#include <chrono>

#include "core/store/clock.hpp"
#include "core/store/people.hpp"

namespace fetool::store {

struct LoginPolicy {
  std::int64_t max_attempts = 5;  // 0 turns the lockout off.
  std::chrono::seconds challenge_lifetime{120};
};

struct Lockout {
  std::string id;
  std::int64_t failures = 0;
  std::optional<std::int64_t> seconds_left;  // Nothing if only an operator can end it.
};

// Open challenges and failed attempts, as of one moment. The caller holds a Transaction, and
// commits it before it lets a verdict out, so that no attempt goes uncounted.
//
// Following NIST SP 800-63B (revision 3), section 5.2.3, max_attempts failures in a row lock an id
// for 30 seconds, and each further failure doubles that. By 5.2.2, 100 lock it until it is
// unlocked.
class Logins {
 public:
  static constexpr std::int64_t most_failures = 100;

  Logins(const Database& database, LoginPolicy policy) : Logins(database, policy, now(database)) {}
  Logins(const Database& database, LoginPolicy policy, Time time)
      : database_(database), policy_(policy), now_(milliseconds_of(time)) {}

  // Refused by policy while the id is locked.
  Tag issue_challenge(const std::string& id) const;
  // Uses a challenge up, and returns its id. Refused by policy if it is used or expired, or if the
  // id has been locked since.
  std::string redeem_challenge(const Tag& challenge) const;
  // The same for a login of several rounds. Its next round redeems `next`, by the same deadline.
  std::string rename_challenge(const Tag& challenge, const Tag& next) const;

  void record_attempt(const std::string& id, bool succeeded) const;
  // For a verdict that arrives late: only the attempts made since then stay failures.
  void record_earlier_success(const std::string& id, std::int64_t attempts_since) const;
  void unlock(const std::string& id) const;
  std::vector<Lockout> lockouts() const;

 private:
  std::optional<Lockout> read_lockout(const Query& row) const;
  std::string claimant_of(const Tag& challenge) const;
  void require_unlocked(const std::string& id) const;

  const Database& database_;
  LoginPolicy policy_;
  std::int64_t now_;
};

}  // namespace fetool::store
