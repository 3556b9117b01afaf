#pragma once

#include <functional>

#include "cli/input/vector_reader.hpp"

namespace fetool::input {

// The files of one command, as one stream of vectors. They must agree in length, and files that
// name their columns must have the names that they share in one order.
class VectorFiles {
 public:
  VectorFiles(Options options, std::optional<std::size_t> length)
      : options_(std::move(options)), length_(length) {}

  // Calls `take` with the reader at each vector of the next file.
  void read(Source& source, const std::function<void(VectorReader&)>& take);

  // Those of the first file that named its columns; empty if none has.
  const std::vector<std::string>& column_names() const { return names_; }

 private:
  void compare_names(const std::string& file, const std::vector<std::string>& names);

  Options options_;
  std::optional<std::size_t> length_;
  std::vector<std::string> names_;
  // Each list of comparable names that has come, and the first file that had it.
  std::map<std::vector<std::string>, std::string> seen_;
};

}  // namespace fetool::input
