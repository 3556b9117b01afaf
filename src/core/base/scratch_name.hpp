#pragma once

#include <filesystem>
#include <string>

namespace fetool {

// An unused hidden name in `folder` for work in progress. Whatever bears the name, a file or a
// whole folder, is removed when this object dies or the process is interrupted.
class ScratchName {
 public:
  explicit ScratchName(const std::filesystem::path& folder);
  ScratchName(const ScratchName&) = delete;
  ScratchName& operator=(const ScratchName&) = delete;
  ~ScratchName();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Removes what every live ScratchName names. Safe in a signal handler.
void remove_scratch_files() noexcept;

}  // namespace fetool
