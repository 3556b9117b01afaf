#include "core/store/hourly_logins.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {

void HourlyLogins::require_room(const std::string& id) const {
  if (!has_row(database_, "query_counts", "id = ?1", id)) {
    return;
  }
  Query row = database_.query(
      "SELECT hour_start + ?3 - ?2 FROM query_counts WHERE id = ?1 AND in_hour >= ?4", id, now_,
      hour_milliseconds, limit_);
  if (limit_ > 0 && row.next() && row.integer(0) > 0) {
    throw refusal("{} has had the {} allowed in an hour; the next is due in {} s", in_quotes(id),
                  count_of(limit_, "login"), whole_seconds(row.integer(0)))
        .with_hint("the limit keeps a device from working out what was enrolled from its results");
  }
}

void HourlyLogins::count(const std::string& id) const {
  require_room(id);
  database_.run("INSERT OR IGNORE INTO query_counts VALUES (?, 0, ?, 0)", id, now_);
  database_.run(
      "UPDATE query_counts SET hour_start = ?2, in_hour = 0 WHERE id = ?1 AND hour_start <= ?2 - "
      "?3",
      id, now_, hour_milliseconds);
  database_.run("UPDATE query_counts SET total = total + 1, in_hour = in_hour + 1 WHERE id = ?",
                id);
}

void HourlyLogins::count_pictures(const std::string& id, std::int64_t further) const {
  if (further > 0 &&
      database_.run("UPDATE query_counts SET in_hour = in_hour + ?1 WHERE id = ?2 AND"
                    " (?3 = 0 OR in_hour + ?1 <= ?3)",
                    further, id, limit_) == 0) {
    throw refusal("{} pictures would take {} past the {} allowed in an hour", further + 1,
                  in_quotes(id), limit_);
  }
}

std::vector<Quotas::Use> HourlyLogins::at_limit() const {
  std::vector<Quotas::Use> all;
  for (Query rows = database_.query(
           "SELECT id, in_hour, hour_start - ?1 FROM query_counts WHERE hour_start > ?1 AND "
           "in_hour >= ?2 AND ?2 > 0 ORDER BY id",
           now_ - hour_milliseconds, limit_);
       rows.next();) {
    all.push_back({rows.text(0), rows.count(1), whole_seconds(rows.count(2))});
  }
  return all;
}

}  // namespace fetool::store
