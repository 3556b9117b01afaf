#pragma once

#include <functional>

#include "core/input/vector_reader.hpp"

namespace fetool::input {

// A column's name as it is compared: "Net income" and "net_income" are one.
std::string comparable_name(std::string_view name);

// The positions in `first` of two names that `second` has the other way round. The names are
// compared as they stand, so they may be digests. One that is in a list twice tells nothing.
std::optional<std::pair<std::size_t, std::size_t>> swapped_names(
    const std::vector<std::string>& first, const std::vector<std::string>& second);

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
