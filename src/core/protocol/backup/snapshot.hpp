#pragma once

#include <deque>
#include <map>

#include "core/base/scratch_name.hpp"
#include "core/protocol/backup/contents.hpp"

namespace fetool::backup {

// A party's folder, or a whole folder, as it was at one moment. Stores are copied. Every other file
// is only ever replaced, so a hard link keeps it, and the site goes on while the backup is written.
// Where no link can be made, changes to the gallery wait instead.
class Snapshot {
 public:
  Snapshot(std::filesystem::path folder, Setup setup);

  // Checks each file for damage, and writes the backup.
  void write(Sink& sink, Passphrase* passphrase) const;

 private:
  struct File {
    std::filesystem::path name;   // In the folder.
    std::filesystem::path place;  // Where it is read from.
  };

  std::filesystem::path next_place() const;
  void keep(const std::filesystem::path& name);
  void keep_all(const std::filesystem::path& subfolder, bool (*is_kept)(const std::string&));
  void take_party(const std::filesystem::path& party);

  std::filesystem::path folder_;
  Header header_;
  ScratchName scratch_;
  std::vector<File> files_;
  std::deque<store::Database> stores_;
  std::map<std::filesystem::path, store::BulkFiles> locks_;
  bool needs_locks_ = false;
};

}  // namespace fetool::backup
