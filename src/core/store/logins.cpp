#include "core/store/logins.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {
namespace {

constexpr std::int64_t first_lock_milliseconds = 30'000;
// A thousand years, which only keeps the shift in range.
constexpr std::int64_t most_doublings = 30;

}  // namespace

std::optional<Lockout> Logins::read_lockout(const Query& row) const {
  const std::int64_t failures = row.count(1);
  if (policy_.max_attempts == 0 || failures < policy_.max_attempts) {
    return std::nullopt;
  }
  if (failures >= most_failures) {
    return Lockout{row.text(0), failures};
  }
  const std::int64_t lock = first_lock_milliseconds
                            << std::min(failures - policy_.max_attempts, most_doublings);
  const std::int64_t left = lock - (now_ - std::clamp<std::int64_t>(row.integer(2), 0, now_));
  return left > 0 ? std::optional(Lockout{row.text(0), failures, whole_seconds(left)})
                  : std::nullopt;
}

std::vector<Lockout> Logins::lockouts() const {
  std::vector<Lockout> all;
  for (Query rows = database_.query("SELECT id, count, latest FROM failures ORDER BY id");
       rows.next();) {
    if (auto lockout = read_lockout(rows)) {
      all.push_back(std::move(*lockout));
    }
  }
  return all;
}

void Logins::require_unlocked(const std::string& id) const {
  if (policy_.max_attempts == 0 || !has_row(database_, "failures", "id = ?1", id)) {
    return;
  }
  Query row = database_.query("SELECT id, count, latest FROM failures WHERE id = ?", id);
  if (const auto lockout = row.next() ? read_lockout(row) : std::nullopt) {
    throw refusal(
        "{} is locked out{} after {}", in_quotes(id),
        lockout->seconds_left ? fmt::format(" for another {} s", *lockout->seconds_left) : "",
        count_of(lockout->failures, "failed attempt"))
        .with_remedy(Remedy::unlock_person);
  }
}

Tag Logins::issue_challenge(const std::string& id) const {
  require_unlocked(id);
  database_.run("DELETE FROM challenges WHERE expires <= ?", now_);
  const Tag tag = fresh_tag();
  database_.run("INSERT INTO challenges VALUES (?, ?, ?)", tag, id,
                now_ + std::chrono::milliseconds(policy_.challenge_lifetime).count());
  return tag;
}

std::string Logins::claimant_of(const Tag& challenge) const {
  Query row = database_.query("SELECT id, expires FROM challenges WHERE tag = ?", challenge);
  if (!row.next()) {
    throw refusal("its challenge has been used already, or has expired or been withdrawn")
        .with_hint("each probe needs a new challenge");
  }
  if (row.integer(1) <= now_) {
    throw refusal("its challenge has expired").with_hint("ask for a new one");
  }
  std::string id = row.text(0);
  row.next();
  require_unlocked(id);
  return id;
}

std::string Logins::redeem_challenge(const Tag& challenge) const {
  std::string id = claimant_of(challenge);
  database_.run("DELETE FROM challenges WHERE tag = ?", challenge);
  return id;
}

std::string Logins::rename_challenge(const Tag& challenge, const Tag& next) const {
  std::string id = claimant_of(challenge);
  database_.run("UPDATE challenges SET tag = ? WHERE tag = ?", next, challenge);
  return id;
}

void Logins::record_attempt(const std::string& id, bool succeeded) const {
  if (succeeded) {
    unlock(id);
    return;
  }
  database_.run(
      "INSERT INTO failures VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, "
      "latest = ?2",
      id, now_);
}

void Logins::record_earlier_success(const std::string& id, std::int64_t attempts_since) const {
  if (has_row(database_, "failures", "id = ?1", id)) {
    database_.run("UPDATE failures SET count = min(count, ?) WHERE id = ?", attempts_since, id);
  }
}

void Logins::unlock(const std::string& id) const {
  database_.run("DELETE FROM failures WHERE id = ?", id);
}

}  // namespace fetool::store
