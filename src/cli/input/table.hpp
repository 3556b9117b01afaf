#pragma once

#include "cli/input/names.hpp"
#include "cli/input/text_stream.hpp"

namespace fetool::input {

// The delimiter of cells that are set apart by runs of spaces and tabs, and that of whole lines.
constexpr char by_spaces = ' ';
constexpr char undivided = '\n';

// How many cells a row has, but for the empty ones at its end.
std::size_t filled(const Words& row);

// A delimited text. Divide it, look at its first rows, say where it starts, and then read it.
// Cells are trimmed but keep their quotes. Blank lines, comments and rules are no rows.
class Table final : public Records {
 public:
  Table(TextStream text, const Options& options, std::int64_t lines_to_skip = 0);

  // By Excel's `sep=` line, or else by the first candidate under which the rows have most merit.
  using Merit = std::function<double(const Words& row, char delimiter)>;
  void divide(std::string_view candidates, const Merit& merit);
  // For tables with no numbers to go by: one name with a comma in it does not make a table.
  void divide_most_lines(std::string_view candidates);
  void start_at(std::size_t first, bool has_header);

  bool next() override;
  std::string place() const override { return fmt::format("{}: line {}", text_.name(), line); }
  std::string place_of(std::size_t column, std::string_view word) const override {
    return fmt::format("{}, column {}", text_.line_place(word), column + 1);
  }
  std::vector<Words> sample() const override { return rows; }
  std::string text(std::size_t column) const override { return cell_text(cells[column]); }
  const TextStream& stream() const { return text_; }

  std::vector<Words> rows;  // The first 200 at most.
  char delimiter = undivided;
  bool skips_empty_rows = true;
  bool has_numbers = false;  // If so, its header may be as R or numpy writes it.

 private:
  void take_sample();
  bool is_comment(std::string_view text) const;

  TextStream text_;
  std::optional<std::string> comments_;
  std::optional<char> announced_;
  Words lines_;
  std::string_view comment_;  // The last above the rows.
  std::size_t rows_above_ = 0;
  std::size_t least_width_ = 0;
  bool starts_with_label_ = false;
  std::size_t taken_ = 0;
  std::size_t rows_read_ = 0;
};

// A table of numbers, with its delimiter, decimal mark, title and header found.
std::unique_ptr<Records> number_table(TextStream text, const Options& options);

}  // namespace fetool::input
