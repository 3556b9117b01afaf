#pragma once

#include "cli/input/names.hpp"

// The one rule by which the vector is found. Errors here name no place.
namespace fetool::input {

// An array, a column of lists, or the columns of single numbers taken together.
struct Candidate {
  std::string name;
  std::string typed;  // As an option would name it.
  std::size_t length;
  bool is_whole;
};

// The only candidate of the right length, or if none has it, the likeliest. Several are bad input.
std::size_t the_vector(std::span<const Candidate> candidates, std::optional<std::size_t> length,
                       std::string_view option);

// Those of "age,3,e0-e127,9-5". A range of numbered names comes in the order of their numbers.
ColumnList named_columns(std::string_view list, const Names& names);

// Whether the first cells of several rows are whole numbers that count up in ones.
bool counts_rows(std::span<const Words> rows);

struct Columns {
  ColumnList values;
  bool are_lists = false;  // The one column of values has a vector in each cell.
  ColumnList labels;       // All the others.
  ColumnList texts;        // The labels that may be ids whatever their names.
  ColumnList vacant;       // Those that are labels only because they have been empty.
};

Columns find_columns(const Records& records, std::optional<std::size_t> length,
                     const Options& options);

}  // namespace fetool::input
