#pragma once

#include <functional>
#include <optional>

#include "cli/input/element.hpp"
#include "cli/input/spelling.hpp"
#include "cli/input/words.hpp"

namespace fetool::input {

// What every format is read as: a series of records, each of named cells.
class Records {
 public:
  enum class Kind { table, json, arrays };
  explicit Records(Kind its_kind) : kind(its_kind) {}
  virtual ~Records() = default;

  // Views last until the next call. False at the end.
  virtual bool next() = 0;
  // "x.csv: line 3", and the same for a word in one of the cells.
  virtual std::string place() const = 0;
  virtual std::string place_of(std::size_t /*column*/, std::string_view /*word*/) const {
    return place();
  }
  // This record and any after it that have been seen. Good only for a record with new names.
  virtual std::vector<Words> sample() const { return {cells}; }
  // What a cell says as an id.
  virtual std::string text(std::size_t column) const { return std::string(trimmed(cells[column])); }

  Kind kind;
  std::vector<std::string> names;  // One for each cell, which is empty if the file gives none.
  bool has_new_names = true;
  Words cells;
  NumberStyle style;
  std::uint64_t line = 0;  // Or the row of an array.
  // Of a binary file, the vector; its cells are only labels.
  std::optional<Element> element;
  ByteView items;
  std::string hint;  // What might help if the vector has the wrong length.
};

}  // namespace fetool::input
