#pragma once

#include <vector>

#include "core/store/hourly_logins.hpp"
#include "core/store/logins.hpp"

// State for a login in which the device, not the server, learns the verdict. The caller holds a
// Transaction around every use.
namespace fetool::store {

// What a device tells the server of an earlier query.
struct Report {
  Tag query{};
  bool matched = false;
};

// The server's side. A query counts as a failed attempt until its device reports a match, and all
// queries count towards a limit for each id and hour.
class AnsweredQueries {
 public:
  // A limit of 0 is none.
  AnsweredQueries(const Database& database, LoginPolicy policy, std::int64_t hourly_limit,
                  Time time)
      : database_(database), policy_(policy), hourly_(database, hourly_limit, time), now_(time) {}

  // Refused by policy if the id is over the limit, or locked. A lock does not count while the
  // verdict that would lift it may still come with the device's next query.
  Tag issue_challenge(const std::string& id) const;
  // Uses the challenge up and counts the query, or is refused by policy. Returns the id.
  std::string admit(const Tag& challenge, const Tag& query, const std::string& device) const;
  // For the query just admitted. Its further pictures are no further attempts, but each gives a
  // score, and so counts towards the hourly limit. Refused by policy if they would pass it.
  void count_pictures(const std::string& id, std::int64_t further) const;
  // Returns its id. Ignores a query that is settled already, or was another device's.
  std::optional<std::string> settle(const Report& report, const std::string& device) const;

 private:
  const Database& database_;
  LoginPolicy policy_;
  HourlyLogins hourly_;
  Time now_;
};

// The device's side. It takes one response to each query that it has sent, and repeats each verdict
// until a response shows that the server has heard it.
class SentQueries {
 public:
  SentQueries(const Database& database, LoginPolicy policy, Time time)
      : database_(database), policy_(policy), now_(milliseconds_of(time)) {}

  // Returns the reports that should travel with this query. `capture` is a digest of its image.
  // The earlier queries for this id become stale, unless they are of the same image.
  std::vector<Report> send(const Tag& query, const std::string& id, ByteView capture) const;
  // Whether someone else may have stood at the device since, claiming the same id.
  bool is_stale(const Tag& query) const;
  // The id that it was for. Refused by policy if it is decided already, or has expired.
  std::string id_awaiting(const Tag& query) const;
  void decide(const Report& report) const;

  // For a device that hears no verdict, and keeps a secret of its own as the capture. This erases
  // those that have expired, and gives nothing for them.
  std::optional<SecretBytes> capture_of(const Tag& query) const;
  void forget(const Tag& query) const;

 private:
  void forget_expired() const;

  const Database& database_;
  LoginPolicy policy_;
  std::int64_t now_;
};

}  // namespace fetool::store
