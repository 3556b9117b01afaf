#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/store/database.hpp"

namespace fetool::store {

enum class Access { read, change };

constexpr std::string_view bulk_extension = ".bulk";
std::string bulk_name(std::int64_t number);
// A file that is missing, or stands in another's place, is bad input.
FileReader open_bulk_file(const std::filesystem::path& folder, std::string_view kind,
                          const Setup& setup, std::int64_t number);

// Waits for a folder's lock, which readers share. A change waits only for the readers that have it
// already, since later ones queue behind it.
Descriptor lock_in_turn(const std::filesystem::path& folder, Access access);

// Large files in a folder beside a database, which names them by number. A file is written once,
// is on the disk before the commit that names it, and is deleted after the commit that forgets it.
// So a crash leaves the old state or the new, and at worst files that the next change deletes.
class BulkFiles {
 public:
  struct Folder {
    std::string_view name;
    std::string_view kind;    // Of every file.
    std::string_view in_use;  // A query for the numbers of the files to keep.
  };

  // Waits for the folder's lock. A change also starts a transaction.
  BulkFiles(const Database& database, Setup setup, const Folder& folder, Access access);
  BulkFiles(const BulkFiles&) = delete;
  BulkFiles& operator=(const BulkFiles&) = delete;
  ~BulkFiles();

  FileReader open(std::int64_t number) const {
    return open_bulk_file(folder_, description_.kind, setup_, number);
  }

  // Returns the new file's number.
  std::int64_t write(const std::function<void(FileWriter&)>& write_chunks);
  void commit();
  // Those that no row names. commit() ends with this, unless it is killed first.
  void delete_unused() const;

 private:
  const Database& database_;
  Setup setup_;
  Folder description_;
  std::filesystem::path folder_;
  Descriptor lock_;
  std::optional<Transaction> transaction_;
  std::vector<std::filesystem::path> written_;
};

}  // namespace fetool::store
