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

// Large files in a folder beside a database, which names them by number. A file is written once,
// is on the disk before the commit that names it, and is deleted after the commit that forgets it.
// So a crash leaves the old state or the new, and at worst files that the next change deletes.
class BulkFiles {
 public:
  struct Shelf {
    std::string_view folder;
    std::string_view kind;    // Of every file.
    std::string_view in_use;  // A query for the numbers of the files to keep.
  };

  // Waits for the folder's lock, which readers share. A change also starts a transaction.
  BulkFiles(const Database& database, Setup setup, const Shelf& shelf, Access access);
  BulkFiles(const BulkFiles&) = delete;
  BulkFiles& operator=(const BulkFiles&) = delete;
  ~BulkFiles();

  // A file that is missing, or stands in another's place, is bad input.
  FileReader open(std::int64_t number) const;

  // Returns the new file's number.
  std::int64_t write(const std::function<void(FileWriter&)>& write_chunks);
  void commit();

 private:
  void delete_unused() const;

  const Database& database_;
  Setup setup_;
  Shelf shelf_;
  std::filesystem::path folder_;
  Descriptor lock_;
  std::optional<Transaction> transaction_;
  std::vector<std::filesystem::path> written_;
};

}  // namespace fetool::store
