#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/descriptor.hpp"

namespace fetool {

// An unused name for work in progress, inside a private hidden folder of its own in `folder`.
// Whatever bears the name is removed when this object dies or the process is interrupted. What a
// killed process leaves is for settle_leftovers, which can tell by a lock that its maker is gone.
class ScratchName {
 public:
  // An error says that `purpose` cannot be created.
  ScratchName(const std::filesystem::path& folder, const std::string& purpose);
  ScratchName(const ScratchName&) = delete;
  ScratchName& operator=(const ScratchName&) = delete;
  ~ScratchName();

  const std::string& path() const { return path_; }
  const std::filesystem::path& folder() const { return folder_; }

  // Puts the entries of the folder that bears this name in the place of `outdated`, which are
  // entries of folder(). All of that happens or none, after a crash by way of settle_leftovers.
  void exchange_for(const std::vector<std::filesystem::path>& outdated);

 private:
  // False if it was no longer listed.
  bool unlist();

  std::filesystem::path folder_;
  std::string home_;
  std::string path_;
  Descriptor lock_;
};

// Removes what every live ScratchName names. Safe in a signal handler.
void remove_scratch_files() noexcept;

// Finishes or undoes any exchange that a killed process of this user left in `folder`, and erases
// its drafts. Does nothing where there is no such folder, or it may not be changed.
void settle_leftovers(const std::filesystem::path& folder);
// The same unless the folder has thousands of entries, which would take longer to list than a
// small command takes to run.
void settle_leftovers_if_quick(const std::filesystem::path& folder);

}  // namespace fetool
