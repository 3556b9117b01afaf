#include "core/store/queries.hpp"

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {

Tag AnsweredQueries::issue_challenge(const std::string& id) const {
  hourly_.require_room(id);
  LoginPolicy policy = policy_;
  if (database_
          .query("SELECT 1 FROM unsettled JOIN query_counts USING (id) WHERE id = ? AND "
                 "ordinal = total",
                 id)
          .next()) {
    policy.max_attempts = 0;
  }
  return Logins(database_, policy, now_).issue_challenge(id);
}

std::string AnsweredQueries::admit(const Tag& challenge, const Tag& query,
                                   const std::string& device) const {
  const Logins logins(database_, policy_, now_);
  std::string id = logins.redeem_challenge(challenge);
  hourly_.count(id);
  logins.record_attempt(id, false);
  database_.run(
      "INSERT OR IGNORE INTO unsettled SELECT ?, id, ?, total FROM query_counts WHERE id = ?",
      query, device, id);
  // Reports that never came. A match so long ago could forgive none of the failures that count.
  database_.run(
      "DELETE FROM unsettled WHERE id = ?1 AND"
      " ordinal <= (SELECT total FROM query_counts WHERE id = ?1) - ?2",
      id, Logins::most_failures);
  return id;
}

void AnsweredQueries::count_pictures(const std::string& id, std::int64_t further) const {
  hourly_.count_pictures(id, further);
}

std::optional<std::string> AnsweredQueries::settle(const Report& report,
                                                   const std::string& device) const {
  if (!has_row(database_, "unsettled", "query = ?1", report.query)) {
    return std::nullopt;
  }
  Query row = database_.query(
      "SELECT id, total - ordinal FROM unsettled JOIN query_counts USING (id) WHERE query = ? AND "
      "device = ?",
      report.query, device);
  if (!row.next()) {
    return std::nullopt;
  }
  std::string id = row.text(0);
  const std::int64_t later_queries = row.count(1);
  row.next();
  database_.run("DELETE FROM unsettled WHERE query = ?", report.query);
  if (report.matched && has_row(database_, "query_counts", "id = ?1", id)) {
    Logins(database_, policy_, now_).record_earlier_success(id, later_queries);
  }
  return id;
}

std::vector<Report> SentQueries::send(const Tag& query, const std::string& id,
                                      ByteView capture) const {
  forget_expired();
  database_.run("UPDATE sent SET stale = 1 WHERE id = ? AND capture != ?", id, capture);
  database_.run("INSERT INTO sent (query, id, capture, expires) VALUES (?, ?, ?, ?)", query, id,
                capture, now_ + std::chrono::milliseconds(policy_.challenge_lifetime).count());
  std::vector<Report> reports;
  for (Query rows = database_.query(
           "UPDATE sent SET reported_with = ? WHERE matched IS NOT NULL RETURNING query, matched",
           query);
       rows.next();) {
    Report& report = reports.emplace_back();
    ByteReader(rows.bytes(0), database_.path()).fill(report.query);
    report.matched = rows.count(1, 1) != 0;
  }
  return reports;
}

bool SentQueries::is_stale(const Tag& query) const {
  return database_.integer("SELECT stale FROM sent WHERE query = ?", query) != 0;
}

std::string SentQueries::id_awaiting(const Tag& query) const {
  Query row = database_.query(
      "SELECT id FROM sent WHERE query = ? AND matched IS NULL AND expires > ?", query, now_);
  if (!row.next()) {
    throw refusal("this response has been used already, or has expired")
        .with_hint("each login needs a new challenge");
  }
  return row.text(0);
}

std::optional<SecretBytes> SentQueries::capture_of(const Tag& query) const {
  forget_expired();
  Query row = database_.query("SELECT capture FROM sent WHERE query = ?", query);
  if (!row.next()) {
    return std::nullopt;
  }
  return SecretBytes(row.bytes(0).begin(), row.bytes(0).end());
}

void SentQueries::forget(const Tag& query) const {
  database_.run("DELETE FROM sent WHERE query = ?", query);
}

void SentQueries::forget_expired() const {
  database_.run("DELETE FROM sent WHERE matched IS NULL AND expires <= ?", now_);
}

void SentQueries::decide(const Report& report) const {
  database_.run("DELETE FROM sent WHERE reported_with = ?", report.query);
  database_.run("UPDATE sent SET matched = ? WHERE query = ?", std::int64_t{report.matched ? 1 : 0},
                report.query);
}

}  // namespace fetool::store
