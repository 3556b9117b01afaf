#pragma once

#include <filesystem>
#include <functional>

#include "core/base/scratch_name.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/kinds.hpp"

namespace fetool {

// A folder of new keys. It is filled under a hidden name, and appears only on commit.
class SetupFolder {
 public:
  // With a passphrase, secret files are protected.
  SetupFolder(const std::string& target, std::vector<FileKind> kinds, Setup setup,
              Passphrase* passphrase);

  const Setup& setup() const { return setup_; }
  // Where to put anything that is not a fetool file, such as a database.
  std::filesystem::path draft() const { return draft_.path(); }

  // `name` may be inside a folder, which is made private.
  void write(const std::string& name, std::string_view kind, Json details,
             const std::function<void(FileWriter&)>& write_chunks);

  // What has been written at the top of the folder, as it will be named.
  const std::vector<std::string>& entries() const { return entries_; }

  // Moves `outdated`, entries of the target, out of the way, and the new files in. Anything else
  // that is in the way is an error unless `force` is set.
  void commit(std::vector<std::filesystem::path> outdated, bool force);

 private:
  std::filesystem::path target_;
  std::vector<FileKind> kinds_;
  Setup setup_;
  Passphrase* passphrase_;
  ScratchName draft_;
  std::vector<std::string> entries_;
};

}  // namespace fetool
