#pragma once

#include <string>

#include "core/base/descriptor.hpp"
#include "core/schemes/sum/sum.hpp"

namespace fetool::sum {

// The total of the ciphertexts that have been read so far, which may come one after another down a
// pipe. A long one waits in a nameless file. It is still padded, and so is no secret.
class RunningTotal {
 public:
  explicit RunningTotal(const Parameters& parameters);

  void add(std::size_t index, ByteView block);
  // The view lasts until the next call.
  Block block(std::size_t index);

 private:
  void seek(std::size_t index) const;

  Parameters parameters_;
  std::string folder_;
  Descriptor file_;
  Bytes held_;  // Every block, or the one in use if there is a file.
};

}  // namespace fetool::sum
