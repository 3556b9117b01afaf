#include "core/store/owner.hpp"

#include "core/base/error.hpp"

namespace fetool::store {

void set_owner(const Database& database, const PublicIdentity& owner) {
  database.run("INSERT INTO owner VALUES (?)", owner.verifying_key);
}

void require_owner(const Database& database, const PublicIdentity& owner) {
  if (!database.query("SELECT 1 FROM owner WHERE verifying_key = ?", owner.verifying_key).next()) {
    throw bad_input("{}: belongs to another party or another setup", database.path());
  }
}

}  // namespace fetool::store
