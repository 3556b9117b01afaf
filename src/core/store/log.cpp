#include "core/store/log.hpp"

#include <algorithm>

namespace fetool::store {
namespace {

// An entry of this time, or an earlier, is too old to keep.
std::int64_t log_horizon(const Policy& policy, Time time) {
  return milliseconds_of(time - std::chrono::days(policy.log_days));
}

}  // namespace

std::vector<LogEntry> Log::read(const Database& database, Time since) {
  database.check_integrity("log");
  std::vector<LogEntry> entries;
  for (Query rows = database.query(
           "SELECT event, device, detail, count, id, wall FROM log WHERE time > ? AND wall >= ? "
           "ORDER BY entry",
           log_horizon(Policy::of(database), peek_time(database)), milliseconds_of(since));
       rows.next();) {
    entries.push_back({rows.text(0), rows.text(1), rows.text(2), rows.count(3), rows.text(4),
                       Time(std::chrono::milliseconds(rows.count(5)))});
  }
  return entries;
}

std::vector<std::string> Log::ids_held(const Database& database) {
  std::vector<std::string> ids;
  for (Query rows = database.query("SELECT DISTINCT id FROM log WHERE id != '' ORDER BY id");
       rows.next();) {
    ids.push_back(rows.text(0));
  }
  return ids;
}

Log::Log(const Database& database, const Clocks& clocks)
    : database_(database),
      policy_(Policy::of(database)),
      wall_(clocks.wall),
      now_(now(database, clocks)) {}

std::int64_t Log::append(const std::string& lane, std::int64_t most, const LogEntry& entry) const {
  const std::int64_t ordinal =
      database_.integer("SELECT coalesce(max(ordinal), 0) + 1 FROM log WHERE lane = ?", lane);
  database_.run("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", lane, ordinal,
                milliseconds_of(now_), milliseconds_of(wall_), entry.event, entry.device,
                entry.detail, entry.count, keeps_ids() ? entry.id : "");
  database_.run("DELETE FROM log WHERE lane = ? AND ordinal <= ?", lane, ordinal - most);
  // The store's time never goes back, so the old entries come first.
  database_.run(
      "DELETE FROM log WHERE entry < (SELECT entry FROM log WHERE time > ? ORDER BY entry LIMIT 1)",
      log_horizon(policy_, now_));
  return database_.integer("SELECT last_insert_rowid()");
}

std::int64_t Log::add(const LogEntry& entry) const {
  return append(entry.event, most_of_an_event, entry);
}

void Log::add_people(LogEntry entry, std::span<const std::string> ids) const {
  // Those that would not fit by name are counted, in an entry that then just fits.
  const std::int64_t named = keeps_ids() ? std::min(std::ssize(ids), most_of_an_event - 1) : 0;
  entry.count = std::ssize(ids) - named;
  if (entry.count > 0) {
    add(entry);
  }
  entry.count = 1;
  for (const std::string& id : ids.last(named)) {
    entry.id = id;
    add(entry);
  }
}

void Log::add_refusal(const std::string& device, const std::string& cause) const {
  const std::string lane = "refusal " + device + ' ' + cause;
  if (database_.run("UPDATE log SET count = count + 1 WHERE lane = ?1 AND time > ?2 AND ordinal = "
                    "(SELECT max(ordinal) FROM log WHERE lane = ?1)",
                    lane, milliseconds_of(now_ - std::chrono::minutes(1))) == 0) {
    append(lane, most_of_a_refusal, {"refusal", device, cause});
  }
}

void Log::withdraw(std::int64_t number) const {
  database_.run("DELETE FROM log WHERE entry = ?", number);
}

void Log::forget(std::span<const std::string> ids) const {
  for (const std::string& id : ids) {
    // SQLite takes an index of some rows only if its condition is repeated.
    database_.run("UPDATE log SET id = '' WHERE id = ? AND id != ''", id);
  }
}

}  // namespace fetool::store
