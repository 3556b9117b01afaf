#include "core/store/clock.hpp"
#include "core/store/copies.hpp"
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

void add_stamps_and_pools(const Database& database) {
  // Probes from before this step have no number above 0, and so count as forgotten. So do the
  // answers up to the last that a provider decided, whose numbers are below any that follow.
  database.run_script(R"(
CREATE TABLE gates (name TEXT PRIMARY KEY, newest INTEGER NOT NULL, forgotten INTEGER NOT NULL);
CREATE INDEX gates_copy ON gates (newest, forgotten);
INSERT INTO gates SELECT gate, number, number FROM answers;
DROP TABLE answers;
DROP TABLE probes;
DROP TABLE request_times;
DROP TABLE requests;
CREATE TABLE stamps (gate TEXT NOT NULL, tag BLOB NOT NULL, number INTEGER NOT NULL,
  expires INTEGER NOT NULL, PRIMARY KEY (gate, tag));
CREATE INDEX stamps_twin ON stamps (gate, tag, number, expires);
CREATE INDEX stamps_by_expiry ON stamps (expires);
CREATE TABLE pools (first_key INTEGER PRIMARY KEY, end_key INTEGER NOT NULL);
CREATE INDEX pools_copy ON pools (end_key);
CREATE TABLE rekeyings (key TEXT PRIMARY KEY, generation INTEGER NOT NULL, gallery BLOB NOT NULL);
CREATE INDEX rekeyings_copy ON rekeyings (generation, gallery);
)");
}

void add_captures_to_sent(const Database& database) {
  database.run_script(R"(
ALTER TABLE sent ADD COLUMN capture BLOB NOT NULL DEFAULT x'';
ALTER TABLE sent ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
UPDATE sent SET stale = rowid < (SELECT max(rowid) FROM sent AS other WHERE other.id = sent.id);
DROP INDEX sent_copy;
CREATE INDEX sent_copy ON sent (id, expires, matched, reported_with, capture, stale);
)");
}

void add_restores(const Database& database) {
  database.run_script(R"(
CREATE TABLE restored (wall INTEGER NOT NULL, unchecked INTEGER NOT NULL);
CREATE INDEX restored_copy ON restored (wall, unchecked);
CREATE TABLE epochs (holder TEXT PRIMARY KEY, epoch TEXT NOT NULL, serial INTEGER NOT NULL);
CREATE INDEX epochs_copy ON epochs (holder, epoch, serial);
CREATE TABLE budget (keys INTEGER NOT NULL);
CREATE INDEX budget_copy ON budget (keys);
CREATE TABLE refills (time INTEGER NOT NULL, keys INTEGER NOT NULL);
CREATE INDEX refills_copy ON refills (time, keys);
)");
}

void add_rights_and_log(const Database& database) {
  // The devices that are listed already go on enrolling.
  database.run_script(R"(
ALTER TABLE devices ADD COLUMN may_enroll INTEGER NOT NULL DEFAULT 1;
ALTER TABLE devices ADD COLUMN quota INTEGER NOT NULL DEFAULT 10000;
DROP INDEX devices_copy;
CREATE INDEX devices_copy ON devices (verifying_key, identity, revoked, may_enroll, quota);
CREATE TABLE policy (log_ids INTEGER NOT NULL, log_days INTEGER NOT NULL,
  id_quota INTEGER NOT NULL);
CREATE INDEX policy_copy ON policy (log_ids, log_days, id_quota);
INSERT INTO policy VALUES (0, 90, 2000);
CREATE TABLE quotas (kind INTEGER NOT NULL, name TEXT NOT NULL, hour_start INTEGER NOT NULL,
  probes INTEGER NOT NULL, PRIMARY KEY (kind, name));
CREATE INDEX quotas_twin ON quotas (kind, name, hour_start, probes);
CREATE INDEX quotas_by_hour ON quotas (hour_start);
CREATE TABLE log (entry INTEGER PRIMARY KEY, lane TEXT NOT NULL, ordinal INTEGER NOT NULL,
  time INTEGER NOT NULL, wall INTEGER NOT NULL, event TEXT NOT NULL, device TEXT NOT NULL,
  detail TEXT NOT NULL, count INTEGER NOT NULL, id TEXT NOT NULL);
CREATE INDEX log_by_lane ON log (lane, ordinal, time, wall, event, device, detail, count);
CREATE INDEX log_by_id ON log (id) WHERE id != '';
)");
}

void add_routes(const Database& database) {
  database.run_script(R"(
CREATE TABLE routes (peer TEXT PRIMARY KEY, socket TEXT NOT NULL, command BLOB NOT NULL);
CREATE INDEX routes_copy ON routes (peer, socket, command);
)");
}

void add_samples_and_tuning(const Database& database) {
  // The tables are copied without their indexes, which would hide any damage that those show.
  for_each_id(database, "positions", [](std::int64_t /*position*/, std::string_view /*id*/) {});
  database.check_integrity("reference_files");
  database.run_script(R"(
ALTER TABLE people ADD COLUMN samples INTEGER NOT NULL DEFAULT 1;
ALTER TABLE positions RENAME TO old_positions;
CREATE TABLE positions (position INTEGER PRIMARY KEY, id TEXT NOT NULL);
INSERT INTO positions SELECT position, id FROM old_positions;
DROP TABLE old_positions;
CREATE INDEX positions_by_id ON positions (id);
ALTER TABLE reference_files RENAME TO old_reference_files;
CREATE TABLE reference_files (id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
  file INTEGER NOT NULL);
INSERT INTO reference_files SELECT id, file FROM old_reference_files;
DROP TABLE old_reference_files;
CREATE INDEX reference_files_twin ON reference_files (id, file);
ALTER TABLE policy ADD COLUMN tuning TEXT NOT NULL DEFAULT '';
DROP INDEX policy_copy;
CREATE INDEX policy_copy ON policy (log_ids, log_days, id_quota, tuning);
)");
}

void add_share_gallery(const Database& database) {
  database.run_script(R"(
CREATE TABLE share_gallery (key TEXT NOT NULL, roster BLOB NOT NULL, people INTEGER NOT NULL,
  key_update BLOB NOT NULL);
CREATE INDEX share_gallery_copy ON share_gallery (key, roster, people, key_update);
CREATE TABLE share_blocks (file INTEGER PRIMARY KEY, first_key BLOB NOT NULL, rows INTEGER NOT NULL,
  longest_id INTEGER NOT NULL);
CREATE INDEX share_blocks_copy ON share_blocks (first_key, rows, longest_id);
)");
}

}  // namespace

const Schema& party_schema() {
  static const Schema schema{party_application_id,
                             {
                                 add_owner_and_devices,         // 1
                                 upgrade_party_from_version_1,  // 2
                                 add_clock,                     // 3
                                 add_stamps_and_pools,          // 4
                                 add_captures_to_sent,          // 5
                                 add_restores,                  // 6
                                 add_rights_and_log,            // 7
                                 add_routes,                    // 8
                                 add_samples_and_tuning,        // 9
                                 add_share_gallery,             // 10
                             }};
  return schema;
}

}  // namespace fetool::store
