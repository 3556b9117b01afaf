#include "core/store/restores.hpp"

#include <algorithm>

#include "core/store/clock.hpp"

namespace fetool::store {

std::optional<Restore> last_restore(const Database& database) {
  Query row = database.query("SELECT wall, unchecked FROM restored");
  return row.next() ? std::optional(Restore{row.count(0), row.count(1, 1) != 0}) : std::nullopt;
}

void note_restore(const Database& database) {
  const std::int64_t wall = milliseconds_of(read_clocks().wall);
  database.run_script(
      "DELETE FROM restored; DELETE FROM challenges; DELETE FROM sent WHERE matched IS NULL");
  database.run("INSERT INTO restored VALUES (?, 0)", wall);
  // The lost store counted on, so the next revisions would name two galleries each. A re-keying of
  // the other one would put its templates under this one's ids.
  database.run(
      "UPDATE split SET revision = max(revision + 1, ?)"
      " WHERE revision = (SELECT revision FROM revision)",
      wall);
  database.run("UPDATE revision SET revision = max(revision + 1, ?)", wall);
}

std::int64_t unused_key_number() {
  return milliseconds_of(read_clocks().wall) * 1000;
}

Epochs epochs_in(const Database& database) {
  Epochs epochs;
  for (Query rows = database.query("SELECT holder, epoch FROM epochs"); rows.next();) {
    epochs[rows.text(0)] = rows.text(1);
  }
  return epochs;
}

bool note_epoch(const Database& database, const std::string& holder, const std::string& epoch,
                std::int64_t serial) {
  return database.run(
             "INSERT INTO epochs VALUES (?1, ?2, ?3)"
             " ON CONFLICT DO UPDATE SET epoch = ?2, serial = ?3 WHERE epoch != ?2",
             holder, epoch, serial) > 0;
}

bool names_all(const Epochs& named, const Epochs& wanted) {
  return std::ranges::includes(named, wanted);
}

}  // namespace fetool::store
