#include "core/store/logins.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {
namespace {

constexpr std::int64_t first_lock_milliseconds = 30'000;
// A thousand years, which only keeps the shift in range.
constexpr std::int64_t most_doublings = 30;

}  // namespace

void Logins::require_unlocked(const std::string& id) const {
  if (policy_.max_attempts == 0 || !has_row(database_, "failures", "id = ?1", id)) {
    return;
  }
  Query row = database_.query("SELECT count, latest FROM failures WHERE id = ?", id);
  if (!row.next() || row.count(0) < policy_.max_attempts) {
    return;
  }
  const std::int64_t failures = row.count(0);
  const auto locked = [&](const std::string& how_long) {
    return refusal("{} is locked out{} after {}", in_quotes(id), how_long,
                   count_of(failures, "failed attempt"))
        .with_hint("an operator can run `fetool gallery unlock`");
  };
  if (failures >= most_failures) {
    throw locked("");
  }
  const std::int64_t lock = first_lock_milliseconds
                            << std::min(failures - policy_.max_attempts, most_doublings);
  const std::int64_t left = lock - (now_ - std::clamp<std::int64_t>(row.integer(1), 0, now_));
  if (left > 0) {
    throw locked(fmt::format(" for another {} s", (left + 999) / 1000));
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

std::string Logins::redeem_challenge(const Tag& challenge) const {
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
  database_.run("DELETE FROM challenges WHERE tag = ?", challenge);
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
