#include "core/store/policy.hpp"

#include "core/base/error.hpp"

namespace fetool::store {

Policy Policy::of(const Database& database) {
  Query row = database.query("SELECT log_ids, log_days, id_quota, tuning FROM policy");
  if (!row.next()) {
    throw bad_input("{}: damaged: its policy is missing", database.path());
  }
  return {row.count(0, 1) != 0, row.count(1, most_log_days), row.count(2, highest_quota),
          row.text(3)};
}

void Policy::save(const Database& database) const {
  database.run("UPDATE policy SET log_ids = ?, log_days = ?, id_quota = ?, tuning = ?",
               std::int64_t{log_ids ? 1 : 0}, log_days, id_quota, tuning);
}

}  // namespace fetool::store
