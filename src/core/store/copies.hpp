#pragma once

#include <functional>
#include <vector>

#include "core/store/database.hpp"

// SQLite has no checksums, and would read a flipped bit as another id or number. But an index is a
// second copy of its columns, which every program that writes to the store keeps up. So each value
// is put in an index, and the two copies are compared. A difference is bad input.
namespace fetool::store {

// A table that stays short has an index TABLE_copy over the columns that are not its key. Such
// tables are compared whole, whenever a store is opened.
void compare_copies(const Database& database);

// A table that grows with the gallery or with history has an index TABLE_twin over all its columns,
// its primary key first. Whoever uses a row, or relies on its absence, first calls has_row, which
// looks it up in both. `key` is a condition on that key, such as "setup = ?1 AND label = ?2".
template <class... Values>
bool has_row(const Database& database, std::string_view table, std::string_view key,
             const Values&... values);

// The next two are for a long table with an index on its `id`. An id that is not text is bad input
// too.

// Calls `take` for each row, by rising rowid. A difference may be found only after the last.
void for_each_id(const Database& database, std::string_view table,
                 const std::function<void(std::int64_t rowid, std::string_view id)>& take);
// Rising; none if the id is not there.
std::vector<std::int64_t> rowids_of(const Database& database, std::string_view table,
                                    std::string_view id);

// The two halves of has_row.
std::string twin_comparison(const Database& database, std::string_view table, std::string_view key);
bool found_in_both(const Database& database, std::string_view table, Query comparison);

template <class... Values>
bool has_row(const Database& database, std::string_view table, std::string_view key,
             const Values&... values) {
  return found_in_both(database, table,
                       database.query(twin_comparison(database, table, key), values...));
}

}  // namespace fetool::store
