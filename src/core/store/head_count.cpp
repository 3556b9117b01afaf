#include "core/store/head_count.hpp"

namespace fetool::store {

std::int64_t head_count(const Database& database) {
  return database.integer(
      "SELECT (SELECT count(*) FROM people) + (SELECT count(DISTINCT id) FROM positions)"
      " + (SELECT coalesce(sum(people), 0) FROM share_gallery)");
}

}  // namespace fetool::store
