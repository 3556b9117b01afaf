#include "core/store/clock.hpp"
#include "core/store/schema.hpp"
#include "core/store/version_1.hpp"

namespace fetool::store {
namespace {

void add_owner_and_devices(const Database& database) {
  database.run_script(R"(
CREATE TABLE owner (verifying_key BLOB NOT NULL);
CREATE TABLE devices (name TEXT PRIMARY KEY, verifying_key BLOB UNIQUE NOT NULL,
  identity BLOB NOT NULL, revoked INTEGER NOT NULL);
)");
}

void add_clock(const Database& database) {
  database.run_script(R"(
CREATE TABLE clock (time INTEGER NOT NULL, wall INTEGER NOT NULL, uptime INTEGER NOT NULL,
  boot TEXT NOT NULL, host TEXT NOT NULL);
CREATE INDEX clock_copy ON clock (time, wall, uptime, boot, host);
)");
  // A store that is in use has the wall clock's times, so its own time starts from that clock.
  // A new one, which has no owner yet, starts on the machine that first uses it.
  const Clocks clocks = read_clocks();
  const std::int64_t wall = milliseconds_of(clocks.wall);
  database.run("INSERT INTO clock SELECT ?1, ?1, ?2, ?3, ?4 FROM owner", wall,
               clocks.uptime.count(), clocks.boot, clocks.host);
  // What seems to have happened later than now was written before the clock was set back.
  database.run("UPDATE failures SET latest = ?1 WHERE latest > ?1", wall);
  database.run("UPDATE query_counts SET hour_start = ?1 WHERE hour_start > ?1", wall);
}

}  // namespace

const Schema& party_schema() {
  static const Schema schema{party_application_id,
                             {
                                 add_owner_and_devices,         // 1
                                 upgrade_party_from_version_1,  // 2
                                 add_clock,                     // 3
                             }};
  return schema;
}

}  // namespace fetool::store
