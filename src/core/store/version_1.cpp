#include "core/store/version_1.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"

namespace fetool::store {
namespace {

using TableNames = std::set<std::string>;

// Reads the store whole. Leaves out the tables that version 1 makes on first use.
TableNames tables_made_at_setup(const Database& database, const TableNames& made_on_first_use) {
  database.check_integrity();
  TableNames names;
  for (Query rows = database.query(
           "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'");
       rows.next();) {
    if (!made_on_first_use.contains(rows.text(0))) {
      names.insert(rows.text(0));
    }
  }
  return names;
}

Error table_missing(const Database& database) {
  return bad_input("{}: damaged: a table is missing, or is another kind of store's",
                   database.path());
}

void drop_old_copies(const Database& database) {
  std::string script;
  for (Query rows = database.query("SELECT 'DROP INDEX ' || quote(name) || ';' FROM sqlite_schema"
                                   " WHERE type = 'index' AND name GLOB '*_copy'");
       rows.next();) {
    script += rows.text(0);
  }
  database.run_script(script.c_str());
}

// A dealer that has lost its one table passes for a client here, but then lacks that table's row.
void require_tables_of_one_party(const Database& database, bool server_has_next_key) {
  std::vector<TableNames> parties{{},
                                  {"people", "enrolments_seen", "challenges", "failures"},
                                  {"people", "enrolments_seen", "challenges", "failures",
                                   "query_counts", "unsettled", "reference_files"},
                                  {"dealer"},
                                  {"deals", "pieces", "exchanges", "rounds", "shortage", "oldest"},
                                  {"provider", "answers"},
                                  {"blocks", "positions", "revision", "server", "enrolments"}};
  if (!server_has_next_key) {  // Then it is grote's, not monchi's.
    parties.back().insert("probes");
  }
  for (TableNames& tables : parties) {
    tables.insert({"owner", "devices"});
  }
  const TableNames found =
      tables_made_at_setup(database, {"sent", "requests", "request_times", "split", "parts"});
  if (std::ranges::find(parties, found) == parties.end()) {
    throw table_missing(database);
  }
}

constexpr const char* login_tables = R"(
CREATE TABLE IF NOT EXISTS people (id TEXT PRIMARY KEY, enrolment BLOB NOT NULL,
  record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS enrolments_seen (enrolment BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS challenges (tag BLOB PRIMARY KEY,
  id TEXT NOT NULL REFERENCES people ON DELETE CASCADE, expires INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS challenges_by_id ON challenges (id);
CREATE INDEX IF NOT EXISTS challenges_by_expiry ON challenges (expires);
CREATE TABLE IF NOT EXISTS failures (id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
  count INTEGER NOT NULL, latest INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS reference_files (
  id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE, file INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS query_counts (id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
  total INTEGER NOT NULL, hour_start INTEGER NOT NULL, in_hour INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS unsettled (query BLOB PRIMARY KEY,
  id TEXT NOT NULL REFERENCES people ON DELETE CASCADE, device TEXT NOT NULL,
  ordinal INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS unsettled_by_id ON unsettled (id, ordinal);
CREATE TABLE IF NOT EXISTS sent (query BLOB PRIMARY KEY, id TEXT NOT NULL,
  expires INTEGER NOT NULL, matched INTEGER, reported_with BLOB);
)";

constexpr const char* search_tables = R"(
CREATE TABLE IF NOT EXISTS blocks (block INTEGER PRIMARY KEY, file INTEGER NOT NULL,
  used INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS blocks_by_use ON blocks (used);
CREATE TABLE IF NOT EXISTS positions (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS revision (revision INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS server (key_name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS enrolments (name TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS split (revision INTEGER NOT NULL, shards BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS dealer (generation INTEGER NOT NULL, deals INTEGER NOT NULL,
  next_key INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS requests (name TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS request_times (
  name TEXT PRIMARY KEY REFERENCES requests ON DELETE CASCADE, opened INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS deals (name TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS pieces (first_key INTEGER NOT NULL, end_key INTEGER NOT NULL,
  unspent INTEGER NOT NULL, deal TEXT NOT NULL, serial INTEGER NOT NULL, secret BLOB NOT NULL,
  file INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS exchanges (first_key INTEGER PRIMARY KEY, end_key INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS parts (first_key INTEGER PRIMARY KEY, search_key INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS rounds (first_key INTEGER NOT NULL, round INTEGER NOT NULL,
  input BLOB NOT NULL, answer BLOB NOT NULL, PRIMARY KEY (first_key, round));
CREATE TABLE IF NOT EXISTS shortage (end_key INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS oldest (first_key INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS probes (number INTEGER PRIMARY KEY, name BLOB NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS provider (next_slot INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS answers (gate TEXT PRIMARY KEY, number INTEGER NOT NULL);
)";

// As copies.hpp describes. Records and a holder's answers are authenticated, and need none.
constexpr const char* party_copies = R"(
CREATE INDEX owner_copy ON owner (verifying_key);
CREATE INDEX devices_copy ON devices (verifying_key, identity, revoked);
CREATE INDEX challenges_copy ON challenges (id, expires);
CREATE INDEX sent_copy ON sent (id, expires, matched, reported_with);
CREATE INDEX blocks_copy ON blocks (file, used);
CREATE INDEX revision_copy ON revision (revision);
CREATE INDEX server_copy ON server (key_name, next_key);
CREATE INDEX split_copy ON split (revision, shards);
CREATE INDEX dealer_copy ON dealer (generation, deals, next_key);
CREATE INDEX requests_copy ON requests (name);
CREATE INDEX request_times_copy ON request_times (opened);
CREATE INDEX pieces_copy ON pieces (first_key, end_key, unspent, deal, serial, secret, file);
CREATE INDEX exchanges_copy ON exchanges (end_key);
CREATE INDEX parts_copy ON parts (search_key);
CREATE INDEX shortage_copy ON shortage (end_key);
CREATE INDEX oldest_copy ON oldest (first_key);
CREATE INDEX provider_copy ON provider (next_slot);
CREATE INDEX answers_copy ON answers (number);

CREATE INDEX enrolments_seen_twin ON enrolments_seen (enrolment);
CREATE INDEX failures_twin ON failures (id, count, latest);
CREATE INDEX reference_files_twin ON reference_files (id, file);
CREATE INDEX query_counts_twin ON query_counts (id, total, hour_start, in_hour);
CREATE INDEX unsettled_twin ON unsettled (query, id, device, ordinal);
CREATE INDEX enrolments_twin ON enrolments (name);
CREATE INDEX deals_twin ON deals (name);

CREATE INDEX rounds_by_input ON rounds (input);
)";

}  // namespace

void upgrade_party_from_version_1(const Database& database) {
  const bool server_has_next_key =
      database.query("SELECT 1 FROM pragma_table_info('server') WHERE name = 'next_key'").next();
  require_tables_of_one_party(database, server_has_next_key);
  drop_old_copies(database);
  database.run_script(login_tables);
  database.run_script(search_tables);
  if (!server_has_next_key) {
    database.run("ALTER TABLE server ADD COLUMN next_key INTEGER NOT NULL DEFAULT 0");
  }
  database.run_script(party_copies);
}

void upgrade_key_from_version_1(const Database& database) {
  // Either table may be unused so far. But nothing is ever deleted from this store, so two free
  // pages are what a table and its key have left behind.
  const bool lost_labels =
      !database.query("SELECT 1 FROM sqlite_schema WHERE name = 'labels'").next() &&
      database.integer("PRAGMA freelist_count") >= 2;
  if (!tables_made_at_setup(database, {"issued", "labels"}).empty() || lost_labels) {
    throw table_missing(database);
  }
  drop_old_copies(database);
  database.run_script(R"(
CREATE TABLE IF NOT EXISTS issued (setup TEXT PRIMARY KEY, keys INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS labels (setup TEXT, label TEXT, PRIMARY KEY (setup, label));
CREATE INDEX issued_twin ON issued (setup, keys);
CREATE INDEX labels_twin ON labels (setup, label);
)");
}

}  // namespace fetool::store
