#include "core/store/copies.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/frame.hpp"

namespace fetool::store {
namespace {

Error ids_differ(const Database& database) {
  return bad_input("{}: damaged: its two copies of the ids differ", database.path());
}

}  // namespace

void compare_copies(const Database& database) {
  for (Query names = database.query(
           "SELECT tbl_name FROM sqlite_schema WHERE type = 'index' AND name GLOB '*_copy'");
       names.next();) {
    database.check_integrity(names.text(0));
  }
}

std::string twin_comparison(const Database& database, std::string_view table,
                            std::string_view key) {
  // An integer key is the rowid, and has no index.
  Query primary = database.query(
      "SELECT 'INDEXED BY ' || quote(name) FROM pragma_index_list(?) WHERE origin = 'pk'", table);
  const std::string by_key = primary.next() ? primary.text(0) : "NOT INDEXED";
  const std::string row = fmt::format("SELECT * FROM {} {} WHERE {}", table, by_key, key);
  const std::string twin =
      fmt::format("SELECT * FROM {0} INDEXED BY {0}_twin WHERE {1}", table, key);
  return fmt::format("SELECT EXISTS ({0}), EXISTS ({0} EXCEPT {1}) OR EXISTS ({1} EXCEPT {0})", row,
                     twin);
}

bool found_in_both(const Database& database, std::string_view table, Query comparison) {
  comparison.next();
  if (comparison.integer(1) != 0) {
    throw bad_input("{}: damaged: its two copies of a row of {} differ", database.path(), table);
  }
  return comparison.integer(0) != 0;
}

void for_each_id(const Database& database, std::string_view table,
                 const std::function<void(std::int64_t, std::string_view)>& take) {
  // While this is open, nothing can be written between the two passes.
  Query unchanging = database.query("SELECT 1 FROM sqlite_master");
  unchanging.next();
  // The index is in another order, so the passes are compared by a sum.
  std::uint64_t balance = 0;
  for (Query rows = database.query(fmt::format("SELECT rowid, id FROM {} ORDER BY id", table));
       rows.next();) {
    balance += container::checksum_of(rows.bytes(1), rows.integer(0));
  }
  for (Query rows = database.query(fmt::format("SELECT rowid, id FROM {} ORDER BY rowid", table));
       rows.next();) {
    const std::int64_t rowid = rows.integer(0);
    const ByteView id = rows.bytes(1);
    if (!is_printable(text_of(id))) {
      throw bad_input("{}: damaged: an id is not text", database.path());
    }
    balance -= container::checksum_of(id, rowid);
    take(rowid, text_of(id));
  }
  if (balance != 0) {
    throw ids_differ(database);
  }
}

std::vector<std::int64_t> rowids_of(const Database& database, std::string_view table,
                                    std::string_view id) {
  std::vector<std::int64_t> rowids;
  for (Query indexed = database.query(
           fmt::format("SELECT rowid FROM {} WHERE id = ? ORDER BY rowid", table), id);
       indexed.next();) {
    Query row = database.query(fmt::format("SELECT id FROM {} WHERE rowid = ?", table),
                               rowids.emplace_back(indexed.integer(0)));
    if (!row.next() || row.text(0) != id) {
      throw ids_differ(database);
    }
  }
  return rowids;
}

}  // namespace fetool::store
