#include "core/protocol/backup/contents.hpp"

#include <algorithm>

#include "core/protocol/party.hpp"

namespace fetool::backup {

namespace fs = std::filesystem;

std::vector<fs::path> party_folders(const fs::path& folder) {
  if (fs::exists(folder / party_key_name)) {
    return {{}};
  }
  std::vector<fs::path> parties;
  if (!fs::is_directory(folder)) {
    return parties;
  }
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (is_party_name(name.native()) && entry.is_directory() &&
        fs::exists(entry.path() / party_key_name)) {
      parties.push_back(name);
    }
  }
  std::ranges::sort(parties, {},
                    [](const fs::path& name) { return std::pair(name != server_role, name); });
  return parties;
}

bool is_party_file(const std::string& name) {
  return name == party_key_name || name == party_identity_name || name == "key-update.msg" ||
         (name.starts_with("generation-") && name.ends_with(".keys") && is_party_name(name));
}

bool may_hold(const fs::path& path, bool is_whole) {
  const std::vector<std::string> all(path.begin(), path.end());
  std::span<const std::string> parts = all;
  if (path.native().find('\0') != std::string::npos) {
    return false;
  }
  if (is_whole) {
    if (parts.size() == 2 && parts[0] == tokens_folder && parts[1].ends_with(".token")) {
      return true;
    }
    if (parts.empty() || !is_party_name(parts[0])) {
      return false;
    }
    parts = parts.subspan(1);
  }
  if (parts.size() == 2) {
    return std::ranges::count(kept_folders, parts[0], &store::BulkFiles::Folder::name) > 0 &&
           parts[1].ends_with(store::bulk_extension);
  }
  return parts.size() == 1 && (is_party_file(parts[0]) || parts[0] == party_database_name);
}

RunningDigest::RunningDigest(const Header& header)
    : value_(digest_of({label("fetool backup"), bytes_of(json_line(header_to_json(header)))})) {}

ByteView RunningDigest::add(ByteView chunk) {
  value_ = digest_of({value_, chunk});
  return chunk;
}

void check_file(Source source) {
  for (FileReader file(std::move(source)); file.next_fields();) {
  }
}

Json protection_of(const FileReader& file) {
  return parse_json_object(file.header_text()).value("protection", Json());
}

}  // namespace fetool::backup
