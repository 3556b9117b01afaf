#pragma once

#include <filesystem>
#include <vector>

#include "core/format/file_reader.hpp"
#include "core/format/kinds.hpp"
#include "core/format/sodium.hpp"
#include "core/store/backups.hpp"

// What a backup holds. docs/formats/backups.md has the bytes.
namespace fetool::backup {

constexpr FileKind kind{"backup", FileKind::issued_key, true,
                        "whoever may hold the folder that it is of"};
constexpr std::string_view tokens_folder = "tokens";

using store::kept_folders;

// The folders of the parties in `folder`, relative to it and the server's first. For one party's
// own folder that is the empty path.
std::vector<std::filesystem::path> party_folders(const std::filesystem::path& folder);

// Whether fetool keeps a file of this name at the top of a party's folder, other than its store.
bool is_party_file(const std::string& name);
// Whether a backup may have a file at this path. No such path leads out of the folder.
bool may_hold(const std::filesystem::path& path, bool is_whole);

// SQLite has no checksums, and a file could be left out whole, so a digest covers everything.
class RunningDigest {
 public:
  explicit RunningDigest(const Header& header);
  ByteView add(ByteView chunk);
  const Digest& value() const { return value_; }

 private:
  Digest value_;
};

// Reads a fetool file to its end. Damage is bad input.
void check_file(Source source);

// The `protection` of a file's header; null if it has no passphrase.
Json protection_of(const FileReader& file);

}  // namespace fetool::backup
