#pragma once

#include "cli/input/iris_reader.hpp"
#include "cli/input/vector_reader.hpp"

namespace fetool::input {

// The labels of many rows, column by column. A cell is empty where a row lacks that label.
struct LabelTable {
  void add(const std::vector<std::pair<std::string, std::string>>& row);

  std::size_t rows = 0;
  Names names;
  std::vector<Names> cells;
};

// A user's file of ids or labels, with all its columns. It has at least one row.
struct IdFile : LabelTable {
  IdFile(Source& source, const Options& options);

  // The column of the ids, as if `without` were not there.
  std::size_t id_column(std::optional<std::size_t> without = {}) const;
  // A cell as an id, checked.
  const std::string& id(std::size_t row, std::size_t column) const;

  std::string file;
  std::optional<std::size_t> stated;
  ColumnList nameless;  // Those that may hold the ids if no name says so.
  bool has_lines = true;
  std::vector<std::uint64_t> lines;
};

// Whose each template of a command is. Add the templates as they are read, and then take the ids.
// They come from --id, from the file that --ids or --labels names, or else from the templates' own
// labels. That file is joined on a column that it shares with the templates, if there is one.
class TemplateIds {
 public:
  // `option` is "ids" or "labels".
  explicit TemplateIds(const Options& options, std::string option = "ids");

  void add(const VectorReader& reader) { add(reader.file(), reader.labels()); }
  void add(const IrisBits& eye) { add(eye.file, eye.labels); }
  void add(const std::string& file, const Labels& labels = {});

  // The file that a message about the ids should name.
  const std::string& origin() const { return files_.front(); }
  // One for each template, checked.
  Names take();

 private:
  Options options_;
  std::string option_;
  Names own_;
  LabelTable labels_;
  Names files_;
};

}  // namespace fetool::input
