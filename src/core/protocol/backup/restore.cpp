#include "core/protocol/backup/restore.hpp"

#include <algorithm>

#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/base/text.hpp"
#include "core/protocol/backup/contents.hpp"
#include "core/protocol/backup/key_fit.hpp"
#include "core/protocol/identification/keyring.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/restores.hpp"

namespace fetool::backup {
namespace {

namespace fs = std::filesystem;

void unpack(FileReader& file, const fs::path& draft, bool is_whole) {
  RunningDigest digest(file.header());
  for (;;) {
    const ByteView head = file.fields().rest();
    ByteReader in(head, file.name());
    const fs::path name = in.text();
    if (name.empty()) {
      if (!std::ranges::equal(in.rest(), digest.value())) {
        file.damaged("its contents do not fit its digest");
      }
      file.finish();
      return;
    }
    digest.add(head);
    auto left = in.number<std::uint64_t>();
    in.expect_end();
    if (!may_hold(name, is_whole) || fs::exists(draft / name)) {
      file.damaged(fmt::format("it has a file called {}", in_quotes(name.native())));
    }
    fs::path inner = draft;
    for (const fs::path& part : name.parent_path()) {
      make_private_folder(inner /= part);
    }
    OutputFile out(draft / name, {.secret = name.filename() != party_identity_name});
    while (left > 0) {
      const ByteView piece = digest.add(file.fields().rest());
      if (piece.empty() || piece.size() > left) {
        file.damaged("a file does not have its size");
      }
      out.write(piece);
      left -= piece.size();
    }
    out.commit();
  }
}

store::Database open_store(const fs::path& party) {
  return {party / party_database_name, store::party_schema(), store::Database::Opening::existing};
}

// Of the gallery's key, or 0 in a store that has no gallery.
std::int64_t generation_in(const store::Database& database) {
  return !store::has_block_gallery(database)
             ? 0
             : identification::generation_of(store::BlockGallery::key_name(database));
}

// The entries of the target that the restored ones take the place of.
std::vector<fs::path> outdated_entries(const fs::path& target, bool is_whole) {
  std::vector<fs::path> entries;
  if (!fs::is_directory(target)) {
    return entries;
  }
  const std::vector<fs::path> parties = party_folders(target);
  for (const auto& entry : fs::directory_iterator(target)) {
    const std::string name = entry.path().filename();
    // A journal that stayed would be played back into the new store.
    const bool is_own = is_party_file(name) || name == party_database_name ||
                        name == "state.db-journal" || name == "pool" ||
                        std::ranges::count(kept_folders, name, &store::BulkFiles::Folder::name) > 0;
    if (is_whole ? name == tokens_folder || std::ranges::count(parties, fs::path(name)) > 0
                 : is_own) {
      entries.push_back(entry.path());
    }
  }
  std::ranges::sort(entries);
  return entries;
}

// Force replaces an older state of the same thing. Anything else is a slip of the hand.
void require_same_shape(const fs::path& target, const std::optional<std::string>& party) {
  const std::vector<fs::path> there = party_folders(target);
  if (there.empty()) {
    return;
  }
  if (!there.front().empty()) {
    if (party) {
      throw usage_error("{}: holds several parties, and this is a backup of one", target.string())
          .with_hint(fmt::format("its place is {}", (target / *party).string()));
    }
    return;
  }
  std::string name;
  try {
    name = text_field(FileReader(Source::open(target / party_key_name)).header().details, "name");
  } catch (const Error&) {
    return;  // Damage is what backups are for.
  }
  if (name != party) {
    throw usage_error("{}: is the folder of {}, and this is a backup of {}", target.string(), name,
                      party.value_or("a whole folder"));
  }
}

// The stores that are about to be replaced, locked so that no change to them is under way.
class Predecessors {
 public:
  Predecessors(const fs::path& target, const Setup& setup) {
    for (const fs::path& party : party_folders(target)) {
      try {
        lock(target / party, setup);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody can use it either
      }
    }
  }

  // Of the gallery's key, or 0.
  std::int64_t generation = 0;

 private:
  void lock(const fs::path& party, const Setup& setup) {
    const store::Database& database = stores_.emplace_back(open_store(party));
    const auto* const blocks = std::ranges::find_if(
        kept_folders, [&](const auto& folder) { return fs::is_directory(party / folder.name); });
    if (blocks != kept_folders.end()) {
      folders_.emplace_back(database, setup, *blocks, store::Access::change);
    } else {
      transactions_.emplace_back(database);
    }
    if (FileReader(Source::open(party / party_key_name)).header().setup == setup) {
      generation = std::max(generation, generation_in(database));
    }
  }

  std::deque<store::Database> stores_;
  std::deque<store::BulkFiles> folders_;
  std::deque<store::Transaction> transactions_;
};

// The stores that a restore changes.
class Stores {
 public:
  void add(const FileReader& key, bool is_restored) {
    store_beside(key);  // It must be that party's.
    const store::Database& database = open_.emplace_back(open_store(folder_of(key.name())));
    all.push_back({party_of(key.header()), &database, is_restored});
  }

  void add_neighbour(const FileReader& key) {
    try {
      if (access(folder_of(key.name()).c_str(), W_OK) == 0) {
        add(key, false);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it may be the next to be restored
    }
  }

  std::vector<StoreAtRestore> all;

 private:
  std::deque<store::Database> open_;
};

std::deque<FileReader> keys_in(const Protocol& protocol, const fs::path& draft,
                               const FileReader& file) {
  std::deque<FileReader> keys;
  for (const fs::path& party : party_folders(draft)) {
    const FileReader& key = keys.emplace_back(Source::open(draft / party / party_key_name));
    key.expect("party-key", file.header().setup);
    if (protocol.find_role(party_of(key.header())) == nullptr) {
      file.damaged("it has a party that its protocol lacks");
    }
  }
  if (keys.empty()) {
    file.damaged("it has no party");
  }
  return keys;
}

}  // namespace

Restored restore(const Protocol& protocol, FileReader& file, Passphrase& passphrase,
                 const std::string& target, bool force) {
  const Header& header = file.header();
  Restored restored{text_detail(file, "made")};
  const auto party =
      header.details.contains("party") ? std::optional(text_detail(file, "party")) : std::nullopt;
  SetupFolder folder(target, {}, header.setup, nullptr);
  require_same_shape(target, party);
  file.unlock(passphrase);
  fs::permissions(folder.draft(), fs::perms::owner_all);
  unpack(file, folder.draft(), !party);

  std::deque<FileReader> keys = keys_in(protocol, folder.draft(), file);
  Stores stores;
  for (const FileReader& key : keys) {
    restored.parties.push_back(text_detail(key, "name"));
    if (party_of(key.header()) != shard_role) {
      stores.add(key, true);
    }
  }
  std::int64_t generation = 0;
  const auto note_restores = [&] {
    for (const StoreAtRestore& own : stores.all) {
      store::Transaction transaction(*own.database);
      store::note_restore(*own.database);
      transaction.commit();
      generation = std::max(generation, generation_in(*own.database));
    }
  };
  note_restores();
  fs::path place = fs::weakly_canonical(fs::absolute(target));
  place = place.has_filename() ? place : place.parent_path();
  if (party) {
    add_keys_beside(protocol, place.parent_path(), keys);
    try {
      require_keys_fit(protocol, keys, passphrase);
    } catch (const Error& error) {
      throw error.at(file.name())
          .with_hint(
              "restore a later backup, or every party from before the re-keying into an empty "
              "folder");
    }
  }
  if (const auto outdated = outdated_entries(target, !party); !outdated.empty() && !force) {
    throw already_exists(outdated.front());
  }

  const Predecessors replaced(target, header.setup);
  note_restores();  // The wait can be long, and the old stores have been in use until now.
  restored.undid_rekeying = generation > 0 && replaced.generation > generation;
  // Under any other name it is a trial, which must not disturb the site.
  for (std::size_t i = 1; party && place.filename() == *party && i < keys.size(); ++i) {
    stores.add_neighbour(keys[i]);
  }
  if (protocol.after_restore != nullptr) {
    restored.lacking = protocol.after_restore(header.setup, stores.all);
  }
  folder.commit(outdated_entries(target, !party), force);
  return restored;
}

}  // namespace fetool::backup
