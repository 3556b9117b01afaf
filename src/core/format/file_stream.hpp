#pragma once

#include <memory>
#include <optional>

#include "core/format/file_reader.hpp"

namespace fetool {

// The containers that follow one another in one source: files joined by `cat`, or the messages of
// a connection. Each ends at its end marker, and reading it neither takes nor awaits a byte more.
class FileStream {
 public:
  // `copy_to` is for a file that is still unread, and still wanted, when the next is asked for. So
  // memory stays flat if each is read or dropped first.
  FileStream(Source source, CopyTo copy_to);

  // Waits for the next file's header, and gives nothing if the source ends instead. Anything else
  // after an end marker is damage. Earlier files stay readable, but not the views that their
  // next_fields gave. The second file of "x" is named "x (file 2)". A file that shares its
  // source has no path once that is known.
  std::optional<FileReader> next_file();
  // The next file, which must be there.
  FileReader file();

 private:
  void take_source_back();

  std::string name_;
  CopyTo copy_to_;
  std::uint64_t count_ = 0;
  std::optional<Source> source_;         // While no file has it.
  std::shared_ptr<FrameReader> latest_;  // Otherwise.
};

}  // namespace fetool
