#include "core/store/database.hpp"

#include <sqlite3.h>

#include "core/base/error.hpp"

namespace fetool::store {

bool is_database(ByteView start) {
  return text_of(start).starts_with("SQLite format 3");
}

void Database::check(int status) const {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
    // No statement of fetool's meets these in a sound store.
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
      throw bad_input("{}: damaged: {}", path_, sqlite3_errmsg(handle_.get()));
    case SQLITE_READONLY:
      if (sqlite3_extended_errcode(handle_.get()) == status && !read_only_) {
        throw bad_input("{}: damaged: its header forbids writing", path_);
      }
      [[fallthrough]];
    default:
      throw Error(Failure::system, fmt::format("{}: {}", path_, sqlite3_errmsg(handle_.get())));
  }
}

void Database::run_script(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check_integrity(std::string_view table) const {
  Query finding = table.empty() ? query("PRAGMA integrity_check(1)")
                                : query("SELECT * FROM pragma_integrity_check(?)", table);
  if (finding.next() && finding.text(0) != "ok") {
    const std::string lines = finding.text(0);
    // SQLite lists a page that it had no memory for among its findings.
    if (lines.ends_with(fmt::format("error code={}", SQLITE_NOMEM))) {
      throw std::bad_alloc();
    }
    throw bad_input("{}: damaged: {}", path_, lines.substr(lines.rfind('\n') + 1));
  }
}

std::int64_t Database::first_integer(Query rows) const {
  if (!rows.next()) {
    throw bad_input("{}: damaged: a row is missing", path_);
  }
  return rows.count(0);
}

std::int64_t Database::changes() const {
  return sqlite3_changes64(handle_.get());
}

Query::Query(const Database& database, std::string_view sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  const int status = sqlite3_prepare_v2(database.handle_.get(), sql.data(),
                                        static_cast<int>(sql.size()), &prepared, nullptr);
  statement_.reset(prepared);
  database.check(status);
}

void Query::bind(int index, std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), index, value));
}

// A null pointer would bind NULL rather than something empty.
void Query::bind(int index, std::string_view text) {
  database_->check(sqlite3_bind_text64(statement_.get(), index, text.empty() ? "" : text.data(),
                                       text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(int index, ByteView bytes) {
  database_->check(sqlite3_bind_blob64(statement_.get(), index,
                                       bytes.empty() ? "" : text_of(bytes).data(), bytes.size(),
                                       SQLITE_TRANSIENT));
}

bool Query::next() {
  const int status = sqlite3_step(statement_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t Query::integer(int column) const {
  if (sqlite3_column_type(statement_.get(), column) != SQLITE_INTEGER) {
    throw bad_input("{}: damaged: a number is missing", database_->path());
  }
  return sqlite3_column_int64(statement_.get(), column);
}

std::int64_t Query::count(int column, std::int64_t most) const {
  const std::int64_t value = integer(column);
  if (value < 0 || value > most) {
    throw bad_input("{}: damaged: a number is out of range", database_->path());
  }
  return value;
}

ByteView Query::bytes(int column) const {
  const auto* data =
      static_cast<const std::uint8_t*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Transaction::Transaction(const Database& database) : database_(database) {
  database_.run_script(database_.read_only_ ? "BEGIN" : "BEGIN IMMEDIATE");
}

void Transaction::roll_back() noexcept {
  if (std::exchange(open_, false)) {
    // If even this fails, the journal rolls the file back when it is next opened.
    sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() {
  database_.run_script("COMMIT");
  open_ = false;
}

}  // namespace fetool::store
