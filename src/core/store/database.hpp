#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/memory.hpp"
#include "core/store/schema.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace fetool::store {

class Database;

// One running query. Values are always bound, never pasted into SQL.
class Query {
 public:
  // Moves to the next row; false when there is none.
  bool next();

  // Columns of the current row. A view lasts until next(). A number of another type is damage, and
  // so is a count out of range. The default limit leaves room to add two.
  std::int64_t integer(int column) const;
  std::int64_t count(int column, std::int64_t most = INT64_MAX / 2) const;
  ByteView bytes(int column) const;
  std::string text(int column) const { return std::string(text_of(bytes(column))); }

 private:
  friend class Database;
  Query(const Database& database, std::string_view sql);
  void bind(int index, std::int64_t value);
  void bind(int index, std::string_view text);
  void bind(int index, ByteView bytes);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// An SQLite file that several processes may use at once. A commit is on the disk when it returns,
// and what it deleted has been overwritten. Damage is bad input; other faults are the system's.
class Database {
 public:
  enum class Opening {
    existing,
    or_create,  // With mode 0600.
    read_only,  // As a store is anyway if it or its folder cannot be written.
  };
  // Brings an older store up to date, or if it is read-only, a temporary copy of it. Then compares
  // the short tables with their copies.
  Database(std::string path, const Schema& schema, Opening opening);

  template <class... Values>
  Query query(std::string_view sql, const Values&... values) const {
    Query running(*this, sql);
    [[maybe_unused]] int index = 0;
    (running.bind(++index, values), ...);
    return running;
  }

  // The first column of the first row, which must be there and be a count.
  template <class... Values>
  std::int64_t integer(std::string_view sql, const Values&... values) const {
    return first_integer(query(sql, values...));
  }

  // Returns the number of rows changed.
  template <class... Values>
  std::int64_t run(std::string_view sql, const Values&... values) const {
    query(sql, values...).next();
    return changes();
  }

  // Statements with no values, separated by semicolons.
  void run_script(const char* sql) const;

  // Reads every page and index, or those of one table.
  void check_integrity(std::string_view table = {}) const;

  // Into a new file, with mode 0600.
  void copy_to(const std::string& path) const;

  const std::string& path() const { return path_; }
  bool is_read_only() const { return read_only_; }

 private:
  friend class Query;
  friend class Transaction;
  // Empty, and in memory.
  explicit Database(std::string path);
  void connect(const std::string& file);
  void create_file(const Schema& schema) const;
  std::size_t version_in(const Schema& schema) const;
  void run_steps(const Schema& schema, std::size_t version) const;
  void copy_from(sqlite3* other) const;
  void switch_to_temporary_copy();
  void migrate(const Schema& schema) const;

  std::int64_t changes() const;
  std::int64_t first_integer(Query rows) const;
  void check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  bool read_only_ = false;
};

// Holds the write lock from the start, so what it reads stays true until it commits. Without a
// commit it is rolled back.
class Transaction {
 public:
  explicit Transaction(const Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { roll_back(); }

  void commit();
  void roll_back() noexcept;

 private:
  const Database& database_;
  bool open_ = true;
};

// Whether a file that starts with these bytes is an SQLite database.
bool is_database(ByteView start);

}  // namespace fetool::store
