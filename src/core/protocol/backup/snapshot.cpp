#include "core/protocol/backup/snapshot.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/base/progress.hpp"
#include "core/protocol/party.hpp"
#include "core/store/one_time_keys.hpp"
#include "core/store/queries.hpp"

namespace fetool::backup {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_bytes = std::size_t{1} << 20;

// The copy that a backup holds.
void prepare_store(const fs::path& path) {
  const store::Database copy(path, store::party_schema(), store::Database::Opening::existing);
  store::Transaction transaction(copy);
  store::OneTimeKeys::erase_all(copy);
  store::SentQueries::erase_undecided(copy);
  transaction.commit();
  copy.check_integrity();
}

}  // namespace

Snapshot::Snapshot(fs::path folder, Setup setup)
    : folder_(std::move(folder)),
      header_{std::string(kind.name), std::move(setup)},
      scratch_(access(folder_.c_str(), W_OK) == 0 ? folder_ : spool_folder(), "a backup") {
  make_private_folder(scratch_.path());
  // The server is first, and its gallery stays locked to the last. So no re-keying takes effect in
  // between, and every holder still has the gallery's key.
  for (const fs::path& party : party_folders(folder_)) {
    take_party(party);
  }
  if (!needs_locks_) {
    locks_.clear();
  }
}

fs::path Snapshot::next_place() const {
  return fs::path(scratch_.path()) / std::to_string(files_.size());
}

void Snapshot::keep(const fs::path& name) {
  const fs::path original = folder_ / name;
  if (linkat(AT_FDCWD, original.c_str(), AT_FDCWD, next_place().c_str(), AT_SYMLINK_FOLLOW) == 0) {
    files_.push_back({name, next_place()});
  } else if (errno != ENOENT || name.extension() != ".token") {  // Of an enrolment that failed.
    files_.push_back({name, original});
    needs_locks_ = true;
  }
}

void Snapshot::keep_all(const fs::path& subfolder, bool (*is_kept)(const std::string&)) {
  if (!fs::is_directory(folder_ / subfolder)) {
    return;
  }
  for (const auto& entry : fs::directory_iterator(folder_ / subfolder)) {
    if (is_kept(entry.path().filename())) {
      keep(subfolder / entry.path().filename());
    }
  }
}

void Snapshot::take_party(const fs::path& party) {
  const FileReader key(Source::open(folder_ / party / party_key_name));
  key.expect("party-key", header_.setup);
  if (party.empty()) {
    header_.details["party"] = key.header().details.value("name", "");
  }
  const auto note_time = [&] {
    if (!header_.details.contains("made")) {
      header_.details["made"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    }
  };
  if (party_of(key.header()) == shard_role) {
    note_time();
    keep_all(party, is_party_file);
    keep_all(party / kept_folders[0].name,
             [](const std::string& name) { return name.ends_with(store::bulk_extension); });
    return;
  }
  auto opened = store_beside(key);
  if (!opened) {
    throw bad_input("{}: is missing", (folder_ / party / party_database_name).string());
  }
  const store::Database& database = stores_.emplace_back(std::move(*opened));

  // Folders are locked before the store, as by every writer. The first enrolment makes its folder.
  std::optional<store::Transaction> unchanging;
  const auto is_unlocked = [&](const store::BulkFiles::Folder& blocks) {
    return !locks_.contains(party / blocks.name) && fs::is_directory(folder_ / party / blocks.name);
  };
  while (!unchanging || std::ranges::any_of(kept_folders, is_unlocked)) {
    unchanging.reset();
    for (const store::BulkFiles::Folder& blocks : kept_folders) {
      if (is_unlocked(blocks)) {
        locks_.try_emplace(party / blocks.name, database, header_.setup, blocks,
                           store::Access::read);
      }
    }
    unchanging.emplace(database);
    store::start_reading(database);
  }
  note_time();
  database.copy_to(next_place());
  files_.push_back({party / party_database_name, next_place()});
  keep_all(party, is_party_file);
  if (party == server_role) {
    // A token is written before its person is enrolled, and erased after they are removed.
    keep_all(tokens_folder, [](const std::string& name) { return name.ends_with(".token"); });
  }
  for (const store::BulkFiles::Folder& blocks : kept_folders) {
    for (store::Query rows = database.query(blocks.in_use); rows.next();) {
      keep(party / blocks.name / store::bulk_name(rows.integer(0)));
    }
  }
}

void Snapshot::write(Sink& sink, Passphrase* passphrase) const {
  FileWriter out(sink, header_, passphrase, "the backup");
  RunningDigest digest(header_);
  Progress progress("backing up", files_.size());
  for (const File& file : files_) {
    const std::string original = folder_ / file.name;
    if (file.name.filename() == party_database_name) {
      at_place(original, [&] { prepare_store(file.place); });
    } else {
      Source named = Source::open(file.place);
      named.continue_as(original);
      check_file(std::move(named));
    }
    Source source = Source::open(file.place);
    out.chunk(
        digest.add(ByteWriter().text(file.name.native()).number(source.size().value()).view()));
    while (!source.at_end()) {
      out.chunk(digest.add(source.take(piece_bytes)));
    }
    progress.advance();
  }
  out.chunk(ByteWriter().text("").raw(digest.value()).view());
  out.finish();
}

}  // namespace fetool::backup
