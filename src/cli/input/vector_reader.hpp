#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/input/names.hpp"
#include "cli/input/options.hpp"
#include "cli/input/precision.hpp"
#include "core/base/source.hpp"

namespace fetool::input {

// The options that settle a file which can be read in two ways.
const OptionSpecs& reading_options();

// What a scheme over the integers admits.
struct IntegerRange {
  Precision precision;
  std::string bound;  // On absolute values, as a decimal in the user's units.
};

// How a file is being read.
struct Reading {
  Options options;
  std::optional<std::size_t> length;
};

// Streams the vectors of a user's file, whatever its format. Every fault is bad input that names
// the file and the place. A file with no vector is a fault.
class VectorReader {
 public:
  // With a `length`, every vector must have it; without, every vector must be as long as the first.
  VectorReader(Source& source, const Options& options, std::optional<std::size_t> length);
  VectorReader(VectorReader&& other) noexcept;
  VectorReader& operator=(VectorReader&& other) noexcept;
  ~VectorReader();

  // `look` sees each record that has new names, and may change how it and the rest are read.
  void before_columns(std::function<void(const Records&, Reading&)> look);

  // Moves to the next vector; false at the end.
  bool next();

  // That of the vectors, once next() has been called.
  std::size_t length() const;
  // Views of the current vector, which last until next(). As reals it is an embedding, and so is
  // refused if its file says that no face was found.
  std::span<const double> reals();
  std::span<const std::int64_t> integers(const IntegerRange& range);  // In units.
  Labels labels() const;
  // The names of the values, in order, once next() has been called. Empty if the file names none:
  // a header of 0, 1, 2 gives positions, not names.
  Names column_names() const;
  const std::string& file() const;
  // "x.csv: line 3", for a message about the vector as a whole.
  std::string place() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fetool::input
