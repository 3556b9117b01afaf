#include "core/protocol/identification/shard_folder.hpp"

#include <set>

#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/protocol/identification/shard.hpp"

namespace fetool::identification {
namespace {

namespace fs = std::filesystem;

// The server never writes into a file that it has finished, so sharing one with it is safe.
void link_or_copy(const fs::path& from, const fs::path& to) {
  const ScratchName draft(folder_of(to), to);
  if (link(from.c_str(), draft.path().c_str()) == 0) {
    fs::rename(draft.path(), to);
    return;
  }
  Source source = Source::open(from);
  OutputFile copy(to, {.secret = true, .replace = true});
  copy.write(source.hold_rest());
  copy.commit();
}

void delete_all_but(const fs::path& folder, std::string_view extension,
                    const std::set<fs::path>& kept) {
  if (!fs::is_directory(folder)) {
    return;
  }
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension && !kept.contains(entry.path())) {
      fs::remove(entry.path());
    }
  }
  sync_folder(folder);
}

void delete_mirrored_but(const fs::path& folder, const std::set<fs::path>& kept) {
  delete_all_but(folder / store::gallery_folder, store::bulk_extension, kept);
  delete_all_but(folder, ".keys", kept);
}

}  // namespace

std::optional<FileReader> earlier_shard(const fs::path& folder, const Setup& setup) {
  settle_leftovers(folder);
  settle_leftovers(folder / store::gallery_folder);
  if (!fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder))) {
    return std::nullopt;
  }
  if (fs::is_regular_file(folder / party_key_name)) {
    FileReader key(Source::open(folder / party_key_name));
    if (key.header().setup == setup && party_of(key.header()) == shard_role) {
      return key;
    }
  }
  throw usage_error("{}: is in the way, and is not a shard of this gallery", folder.string());
}

void mirror_files(const fs::path& from, const fs::path& to, const std::vector<fs::path>& names) {
  make_private_folder(to / store::gallery_folder);
  std::set<fs::path> kept;
  for (const fs::path& name : names) {
    // A block's name is never given to other contents.
    if (name.extension() != store::bulk_extension || !fs::exists(to / name)) {
      link_or_copy(from / name, to / name);
    }
    kept.insert(to / name);
  }
  delete_mirrored_but(to, kept);
}

void delete_shard(const fs::path& folder) {
  delete_mirrored_but(folder, {});
  rmdir((folder / store::gallery_folder).c_str());
  fs::remove(folder / party_key_name);
  rmdir(folder.c_str());
}

}  // namespace fetool::identification
