#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"
#include "core/base/scratch_name.hpp"
#include "core/base/sink.hpp"

namespace fetool {

struct OutputPolicy {
  bool secret = false;   // Mode 0600.
  bool replace = false;  // May take the place of an existing file.
  bool durable = true;   // On the disk before commit returns.
};

// An output that appears whole on commit, or not at all. A regular file is written without a name
// and then linked into place, no more readable than any that it replaces. Standard output ("-"),
// another open descriptor ("/dev/fd/3"), a pipe or a device gets nothing until commit.
class OutputFile final : public Sink {
 public:
  OutputFile(const std::string& path, OutputPolicy policy);

  void write(ByteView bytes) override;
  // Only the first call does anything.
  void commit();

  const std::string& name() const { return name_; }
  bool is_terminal() const;

 private:
  void open_draft(const std::filesystem::path& folder);
  void name_draft(const std::filesystem::path& folder);
  void flush();
  void copy_to_stream();
  void link_into_place();

  std::string name_;
  OutputPolicy policy_;
  std::filesystem::path target_;
  Descriptor stream_;
  Descriptor draft_;
  std::unique_ptr<ScratchName> draft_name_;  // Only where the file system needs one.
  ByteWriter pending_;
  bool committed_ = false;
};

// Whether an OutputFile would write into what is at `path`, and not replace it.
bool is_stream(const std::string& path);
Error already_exists(const std::string& path);
// The folder that holds `path`, which is "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& path);
// Where large streams wait: $TMPDIR, or /tmp.
std::filesystem::path spool_folder();
// Makes the names in `folder` survive a crash.
void sync_folder(const std::filesystem::path& folder);
// Mode 0700. The folder may exist already.
void make_private_folder(const std::filesystem::path& folder);

}  // namespace fetool
