#pragma once

#include <span>

#include "cli/input/faults.hpp"
#include "cli/input/options.hpp"
#include "cli/input/records.hpp"
#include "core/functions/column_names.hpp"
#include "core/store/id_rules.hpp"

// What the names of columns, fields and arrays say. Errors here name no place.
namespace fetool::input {

using Names = std::vector<std::string>;
using ColumnList = std::vector<std::size_t>;  // From 0.

bool names_vectors(std::string_view name);
bool names_boxes(std::string_view name);
bool names_row_numbers(std::string_view name);
// Whether both start with one word and a mark, as left_code and left_mask do.
bool share_first_word(std::string_view name, std::string_view other);
// How good a claim a name has to be that of the ids. The lowest wins.
std::optional<std::size_t> id_rank(std::string_view name);
constexpr std::string_view key_name = "(key)";  // For the keys of a map, which rank next to last.
constexpr std::size_t file_rank = 7;            // The last: the name of an image.

inline bool names_labels(std::string_view name) {
  return id_rank(name) || names_row_numbers(name);
}

// The column that an option names, by its name or its number from 1.
std::size_t named_column(std::string_view name, const Names& names);
// How an option would name it.
std::string typed_name(std::size_t column, const Names& names);
// "--array x or --array 'y z'", for the first few.
std::string choices(std::string_view option, const Names& values);
// Bad input if there are several `values`, with a hint to give one of them to `option`.
void refuse_doubt(std::string_view what, std::string_view option, const Names& values);

// --id-column, unless it is meant for a separate file of ids.
std::optional<std::string> stated_id_column(const Options& options);
// The best named of the `labels`, or else the only one of the `others`.
std::optional<std::size_t> id_column(const Names& names, const ColumnList& labels,
                                     const ColumnList& others);

// What stands beside a template: its own id, and the names and texts of all its labels.
struct Labels {
  std::optional<std::string> id;  // Not looked for if an option gives the ids.
  std::vector<std::pair<std::string, std::string>> all;
};
Labels labels_of(const Records& record, const ColumnList& labels, const ColumnList& texts,
                 const Options& options);

}  // namespace fetool::input
