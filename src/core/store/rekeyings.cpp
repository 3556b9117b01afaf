#include "core/store/rekeyings.hpp"

namespace fetool::store {

bool Rekeying::begin(const Database& database, bool has_met_key) const {
  Transaction transaction(database);
  if (Query row = database.query("SELECT gallery = ? FROM rekeyings WHERE key = ?", gallery, key);
      row.next()) {
    return row.integer(0) != 0;
  }
  if (has_met_key) {
    return false;
  }
  database.run("DELETE FROM rekeyings WHERE generation <= ?", old_generation);
  database.run("INSERT INTO rekeyings VALUES (?, ?, ?)", key, generation, gallery);
  transaction.commit();
  return true;
}

}  // namespace fetool::store
