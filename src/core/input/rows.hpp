#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/options.hpp"
#include "core/base/source.hpp"
#include "core/input/element.hpp"
#include "core/input/spelling.hpp"
#include "core/input/text_stream.hpp"
#include "core/input/words.hpp"

namespace fetool::input {

// One vector as its file holds it, not yet converted: words of text, or items of an array.
struct Row {
  Words words;
  NumberStyle style;
  std::optional<Element> element;
  ByteView items;

  std::size_t size() const { return element ? items.size() / element->size : words.size(); }
  const std::uint8_t* item(std::size_t index) const { return &items[index * element->size]; }
};

// The rows of one format. Places start with the file's name.
class Rows {
 public:
  virtual ~Rows() = default;

  // The row's views last until the next call. False at the end.
  virtual bool next(Row& row) = 0;
  virtual std::optional<std::string> id() const = 0;
  virtual std::string place() const = 0;
  virtual std::string place_of(const Row& row, std::size_t index) const = 0;
  // What might help when a row has the wrong length or a word is no number.
  virtual std::string hint() const { return {}; }

  std::vector<std::string> column_names;
};

// What the caller knows, which settles many a doubt about a file.
struct Expectation {
  Options options;
  std::optional<std::size_t> length;

  // --id-column, unless it is meant for a separate file of ids.
  std::optional<std::string> id_column() const {
    return options.has("ids") || options.has("labels") ? std::nullopt : options.text("id-column");
  }
};

std::unique_ptr<Rows> table_rows(TextStream text, const Expectation& expected);
std::unique_ptr<Rows> json_rows(TextStream text, const Expectation& expected);
std::unique_ptr<Rows> npy_rows(Source& source, const Expectation& expected);
std::unique_ptr<Rows> npz_rows(Source& source, const Expectation& expected);
std::unique_ptr<Rows> fvecs_rows(Source& source);

}  // namespace fetool::input
