#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/input/rows.hpp"

namespace fetool::input {

// A missing number is "nan" or the like. A list is a whole vector in one cell.
enum class CellKind { empty, text, integer, fraction, missing, list };

CellKind kind_of(std::string_view cell);
constexpr bool is_numeric(CellKind kind) {
  return kind == CellKind::integer || kind == CellKind::fraction || kind == CellKind::missing;
}
// The words of a cell that holds a list.
void split_cell(std::string_view cell, Words& words);

// The start of a table, from which its layout is told. The views last until the text is extended.
struct TableSample {
  char delimiter = ',';
  NumberStyle style;
  std::vector<Words> records;
};

TableSample sample_table(TextStream& text, const Options& options);

// What lies above the data.
struct TableHeading {
  std::size_t records = 0;
  std::vector<std::string> names;  // Empty if there is no header.
};

TableHeading find_heading(const TextStream& text, std::span<const Words> records,
                          const Expectation& expected);

// What the columns hold. They count from 0.
struct TableColumns {
  std::size_t width = 0;
  std::vector<std::size_t> values;
  bool is_list = false;  // The one column of values has a vector in each cell.
  // More than one is a doubt, which matters only to a caller that wants ids.
  std::vector<std::size_t> ids;
};

TableColumns find_columns(const std::string& place, const std::vector<std::string>& names,
                          std::span<const Words> records, const Expectation& expected);

}  // namespace fetool::input
