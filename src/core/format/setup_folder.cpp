#include "core/format/setup_folder.hpp"

#include <algorithm>
#include <set>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/output_file.hpp"

namespace fetool {
namespace {

namespace fs = std::filesystem;

// Past this many files, one flush of the whole file system is quicker than one for each.
constexpr std::size_t most_flushed_singly = 64;

fs::path without_trailing_slash(const std::string& path) {
  const std::size_t last = path.find_last_not_of('/');
  return last == std::string::npos ? path : path.substr(0, last + 1);
}

// The draft must be on the target's file system, which may be mounted at the target itself.
fs::path home_for_draft(const fs::path& target) {
  settle_leftovers(folder_of(target));
  if (fs::is_directory(target)) {
    settle_leftovers(target);
    return target;
  }
  if (target.empty() || target == "-" || fs::exists(fs::symlink_status(target))) {
    throw usage_error("'{}' is not a folder", target.string());
  }
  fs::create_directories(folder_of(target));
  return folder_of(target);
}

}  // namespace

SetupFolder::SetupFolder(const std::string& target, std::vector<FileKind> kinds, Setup setup,
                         Passphrase* passphrase)
    : target_(without_trailing_slash(target)),
      kinds_(std::move(kinds)),
      setup_(std::move(setup)),
      passphrase_(passphrase),
      draft_(home_for_draft(target_), target) {
  std::error_code failure;
  if (fs::create_directory(draft(), failure); failure) {
    throw Error(Failure::system, fmt::format("{}: cannot create: {}", target, failure.message()));
  }
}

void SetupFolder::write(const std::string& name, std::string_view kind, Json details,
                        const std::function<void(FileWriter&)>& write_chunks) {
  const bool secret = std::ranges::find(kinds_, kind, &FileKind::name)->secret;
  const std::string entry = target_ / name.substr(0, name.find('/'));
  if (name.find('/') == std::string::npos || std::ranges::count(entries_, entry) == 0) {
    entries_.push_back(entry);
  }
  at_place((target_ / name).string(), [&] {
    make_private_folder(folder_of(draft() / name));
    OutputFile file(draft() / name,
                    {.secret = secret, .durable = entries_.size() <= most_flushed_singly});
    FileWriter writer(file, {std::string(kind), setup_, std::move(details)},
                      secret ? passphrase_ : nullptr, target_);
    write_chunks(writer);
    writer.finish();
    file.commit();
  });
}

void SetupFolder::commit(std::vector<fs::path> outdated, bool force) {
  if (entries_.size() > most_flushed_singly) {
    const Descriptor folder(open(draft().c_str(), O_RDONLY | O_DIRECTORY));
    if (syncfs(folder.number()) != 0) {
      throw system_failure(target_.string(), "write");
    }
  }
  sync_folder(draft());
  if (draft_.folder() != target_) {
    if (rename(draft().c_str(), target_.c_str()) != 0) {
      throw system_failure(target_.string(), "create");
    }
    sync_folder(folder_of(target_));
    return;
  }
  std::set<std::string> leaving;
  for (const fs::path& old : outdated) {
    leaving.insert(old.filename());
  }
  for (const auto& entry : fs::directory_iterator(draft())) {
    const fs::path place = target_ / entry.path().filename();
    if (fs::exists(fs::symlink_status(place)) && !leaving.contains(place.filename())) {
      // `force` replaces keys. A folder that is not a party's is somebody's own work.
      if (fs::is_directory(fs::symlink_status(place)) && !fs::is_empty(place)) {
        throw usage_error("{}: is in the way, and is not fetool's", place.string());
      }
      outdated.push_back(place);
    }
  }
  if (!outdated.empty() && !force) {
    throw already_exists(outdated.front());
  }
  draft_.exchange_for(outdated);
}

}  // namespace fetool
