// How a Database is made, recognised and brought up to date.
#include <cerrno>

#include <sqlite3.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/output_file.hpp"
#include "core/store/copies.hpp"
#include "core/store/database.hpp"

namespace fetool::store {
namespace {

constexpr int patience_milliseconds = 600'000;

}  // namespace

Database::Database(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  connect(":memory:");
}

Database::Database(std::string path, const Schema& schema, Opening opening)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  if (access(path_.c_str(), F_OK) != 0) {
    if (opening != Opening::or_create && errno == ENOENT) {
      throw bad_input("{}: is missing", path_);
    }
    create_file(schema);
  }
  // Debian's SQLite would read a path that starts with "file:" as a URI.
  connect(path_.starts_with('/') ? path_ : "./" + path_);
  const bool is_old = version_in(schema) < schema.steps.size();
  const bool read_only = opening == Opening::read_only || access(path_.c_str(), W_OK) != 0 ||
                         access(folder_of(path_).c_str(), W_OK) != 0;
  if (!read_only) {
    // A rollback journal, because a write-ahead log keeps deleted rows.
    run_script("PRAGMA journal_mode = DELETE");
  } else if (is_old) {
    switch_to_temporary_copy();
  }
  if (is_old) {
    migrate(schema);
  }
  read_only_ = read_only;
  run_script(read_only ? "PRAGMA query_only = ON" : "PRAGMA foreign_keys = ON");
  compare_copies(*this);
}

void Database::connect(const std::string& file) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  handle_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, patience_milliseconds);
  // EXTRA flushes the journal's removal too, which is the moment of commit.
  run_script(
      "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF;"
      "PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF");
}

// Whole or not at all, so that an empty file always means damage.
void Database::create_file(const Schema& schema) const {
  const Database memory(path_);
  memory.run_steps(schema, 0);
  sqlite3_int64 size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> bytes(
      sqlite3_serialize(memory.handle_.get(), "main", &size, 0), sqlite3_free);
  if (!bytes) {
    throw std::bad_alloc();
  }
  try {
    OutputFile file(path_, {.secret = true});
    file.write({bytes.get(), static_cast<std::size_t>(size)});
    file.commit();
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) {  // Otherwise another process has just made it.
      throw;
    }
  }
}

std::size_t Database::version_in(const Schema& schema) const {
  Query marks = query("SELECT * FROM pragma_application_id, pragma_user_version");
  marks.next();
  const std::int64_t version = marks.integer(1);
  if (version < 1 ||
      marks.integer(0) != (version == 1 ? party_application_id : schema.application_id)) {
    throw bad_input("{}: is damaged, or is not fetool's database of this kind", path_);
  }
  if (version > std::ssize(schema.steps)) {
    throw bad_input("{}: has format version {}, and this fetool reads up to version {}", path_,
                    version, schema.steps.size());
  }
  return version;
}

void Database::run_steps(const Schema& schema, std::size_t version) const {
  for (; version < schema.steps.size(); ++version) {
    schema.steps[version](*this);
  }
  run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                         schema.application_id, version)
                 .c_str());
}

void Database::copy_from(sqlite3* other) const {
  if (sqlite3_backup* copying = sqlite3_backup_init(handle_.get(), "main", other, "main")) {
    sqlite3_backup_step(copying, -1);
    sqlite3_backup_finish(copying);
  }
  check(sqlite3_errcode(handle_.get()));
}

void Database::copy_to(const std::string& path) const {
  OutputFile(path, {.secret = true, .durable = false}).commit();
  Database copy(path);
  copy.connect(std::filesystem::absolute(path));
  copy.run_script("PRAGMA synchronous = OFF");
  copy.copy_from(handle_.get());
}

void Database::switch_to_temporary_copy() {
  // With no name, SQLite keeps it in memory while it is small, and then in a file with no link.
  sqlite3* opened = nullptr;
  sqlite3_open_v2("", &opened, SQLITE_OPEN_READWRITE, nullptr);
  decltype(handle_) other(opened, sqlite3_close_v2);
  handle_.swap(other);
  copy_from(other.get());
  run_script("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = OFF");
}

void Database::migrate(const Schema& schema) const {
  Transaction transaction(*this);
  run_steps(schema, version_in(schema));  // Another process may have done it meanwhile.
  transaction.commit();
}

}  // namespace fetool::store
