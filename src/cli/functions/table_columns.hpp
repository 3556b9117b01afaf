#pragma once

#include "cli/input/vector_reader.hpp"

// Finding a table's columns by their names. Errors here name no place.
namespace fetool {

// For each wanted name, its place in `found`. A name that is not there as it stands may be there in
// other case and punctuation, if that leaves no doubt. One that is there twice is bad input.
using Matches = std::vector<std::optional<std::size_t>>;
Matches match_names(const input::Names& wanted, const input::Names& found);

// The columns of one kind of record.
class TableColumns {
 public:
  TableColumns(const input::Records& records, const Options& given);

  // False for an array, and where a cell holds a whole vector.
  bool has_cells() const { return has_cells_; }
  // Those that --columns lists, or else those that hold numbers and are not plainly labels.
  const input::ColumnList& numbers() const { return numbers_; }
  input::Names names_of(const input::ColumnList& columns) const;
  // Whether the numbers have names, and not merely none or their positions.
  bool are_named() const;
  // Among all the columns that the options leave.
  Matches match(const input::Names& wanted) const;

 private:
  const input::Names* names_;
  input::Names offered_;  // Empty for a column that the options rule out.
  input::ColumnList numbers_;
  bool has_cells_;
};

// Has the reader take these columns, in this order.
void choose_columns(input::Reading& reading, const input::ColumnList& columns);

// The id of the reader's row: its own, or else its index from pandas.
std::optional<std::string> row_id(const input::VectorReader& reader);

// "'age', 'income' and 28 more"
std::string some_of(const input::Names& names);

}  // namespace fetool
