#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/input/limits.hpp"
#include "core/input/records.hpp"
#include "core/input/rows.hpp"
#include "core/input/table_sample.hpp"

namespace fetool::input {
namespace {

class TableRows final : public Rows {
 public:
  TableRows(TextStream text, const Expectation& expected)
      : text_(std::move(text)), records_(text_, undivided) {
    const TableSample sample = sample_table(text_, expected.options);
    const TableHeading heading = find_heading(text_, sample.records, expected);
    records_ = Records(text_, sample.delimiter);
    style_ = sample.style;
    if (heading.records < sample.records.size()) {
      const auto data = std::span(sample.records).subspan(heading.records);
      columns_ = find_columns(text_.name(), heading.names, data, expected);
      least_width_ = std::ranges::max(columns_.values) + 1;
    }
    is_column_ = columns_.values.size() == 1 && !columns_.is_list && expected.length != 1;
    const auto is_name = [](const std::string& name) { return !parse_integer(name); };
    if (columns_.values.size() > 1 && least_width_ <= heading.names.size()) {
      for (const std::size_t column : columns_.values) {
        column_names.push_back(heading.names[column]);
      }
      column_names.resize(std::ranges::any_of(column_names, is_name) ? column_names.size() : 0);
    }
    for (std::size_t record = 0; record < heading.records; ++record) {
      records_.next(cells_);
    }
  }

  bool next(Row& row) override {
    row.style = columns_.is_list ? NumberStyle{} : style_;
    if (!next_record()) {
      return false;
    }
    if (columns_.is_list) {
      split_cell(cells_[columns_.values.front()], row.words);
    } else if (is_column_) {
      gather_column(row.words);
    } else {
      row.words.resize(columns_.values.size());
      std::ranges::transform(columns_.values, row.words.begin(),
                             [&](std::size_t column) { return cells_[column]; });
    }
    return true;
  }

  std::optional<std::string> id() const override {
    if (columns_.ids.empty() || is_column_) {
      return std::nullopt;
    }
    if (columns_.ids.size() > 1) {
      throw bad_input("columns {} and {} could each hold the ids", columns_.ids[0] + 1,
                      columns_.ids[1] + 1)
          .with_hint("choose one with --id-column");
    }
    const std::size_t column = columns_.ids.front();
    return column < cells_.size() ? cell_text(cells_[column]) : "";
  }

  std::string place() const override {
    if (lines_.size() > 1) {
      return fmt::format("{}: lines {} to {}", text_.name(), lines_.front(), lines_.back());
    }
    return fmt::format("{}: line {}", text_.name(), line_);
  }

  std::string place_of(const Row& row, std::size_t index) const override {
    const std::size_t column = columns_.values[columns_.values.size() == 1 ? 0 : index] + 1;
    const std::uint64_t line = is_column_ ? lines_[index] : text_.line_of(row.words[index]);
    const std::string place = fmt::format("{}: line {}, column {}", text_.name(), line, column);
    return columns_.is_list ? fmt::format("{}, value {}", place, index + 1) : place;
  }

  std::string hint() const override {
    return count_ > 1 || columns_.is_list
               ? ""
               : "if the table has more than values in it, or was split wrongly, see --header, "
                 "--skip-lines, --id-column, --columns, --delimiter and --decimal";
  }

 private:
  bool next_record() {
    if (!records_.next(cells_)) {
      return false;
    }
    ++count_;
    line_ = text_.line_of(cells_.front());
    if (columns_.values.empty()) {
      throw bad_input("{}: is too far below the start of the table", place());
    }
    if (cells_.size() > columns_.width || cells_.size() < least_width_) {
      throw bad_input("{}: line {}: has {}, but the table has {}", text_.name(), line_,
                      count_of(cells_.size(), "column"), columns_.width)
          .with_hint(count_ <= 2 ? "--skip-lines passes over lines above the table" : "");
    }
    if (!columns_.ids.empty() && !columns_.is_list) {
      refuse_totals();
    }
    return true;
  }

  // A spreadsheet's last row often sums the others. A vector that is merely called "total" does
  // not.
  void refuse_totals() {
    bool sums_up = count_ > 2;
    for (std::size_t edge = 0; edge < 2; ++edge) {
      const std::size_t column = edge == 0 ? columns_.values.front() : columns_.values.back();
      const double value =
          parse_real(speller_.plain(cells_[column], style_).value_or("")).value_or(0);
      sums_up = sums_up && std::abs(value - edge_sums_[edge]) <= 1e-3 * std::abs(value);
      edge_sums_[edge] += value;
    }
    const std::string label = sums_up ? folded(cells_.front()) : "";
    if (label.ends_with("total") || label == "totals" || label == "sum") {
      throw bad_input("{}: line {}: is a row of totals", text_.name(), line_)
          .with_hint("delete it, or give it another name if it is a vector");
    }
  }

  // One vector, typed with a value on each line.
  void gather_column(Words& words) {
    std::vector<std::size_t> ends;
    do {
      const std::string_view cell = cells_[columns_.values.front()];
      if (ends.size() == limits::vector_length || column_text_.size() > limits::record_bytes) {
        throw bad_input("{}: the column is longer than the limit of {} values or {} MiB", place(),
                        limits::vector_length, limits::record_bytes >> 20);
      }
      column_text_.insert(column_text_.end(), cell.begin(), cell.end());
      ends.push_back(column_text_.size());
      lines_.push_back(line_);
    } while (next_record());
    words.clear();
    std::size_t start = 0;
    for (const std::size_t end : ends) {
      words.emplace_back(column_text_.data() + start, end - start);
      start = end;
    }
    count_ = 1;
  }

  TextStream text_;
  Records records_;
  NumberStyle style_;
  TableColumns columns_;
  std::size_t least_width_ = 0;
  Speller speller_;
  std::array<double, 2> edge_sums_{};  // Of the first and last columns of values.
  Words cells_;
  std::uint64_t count_ = 0;
  std::uint64_t line_ = 0;
  bool is_column_ = false;
  SecretBuffer<char> column_text_;
  std::vector<std::uint64_t> lines_;
};

}  // namespace

std::unique_ptr<Rows> table_rows(TextStream text, const Expectation& expected) {
  return std::make_unique<TableRows>(std::move(text), expected);
}

}  // namespace fetool::input
