#pragma once

#include <string>
#include <string_view>
#include <vector>

// Columns whose names differ only in a number, as e0, e1 and e2 do.
namespace fetool::input {

using ColumnList = std::vector<std::size_t>;

// With fewer columns than this, a pattern among them may be chance.
constexpr std::size_t telling_width = 8;

// The columns of "name", "3" or "2-129". Those of "e0-e127" come in the order of their numbers.
ColumnList named_columns(const std::string& place, std::string_view range,
                         const std::vector<std::string>& names, std::size_t width);

// The numbered ones among `columns`, or all of them if no family stands out.
ColumnList largest_family(const std::vector<std::string>& names, const ColumnList& columns);

// Sorting by name leaves e0, e1, e10, e100, which may or may not be the order that is meant.
void check_column_order(const std::string& place, const std::vector<std::string>& names,
                        const ColumnList& columns);

}  // namespace fetool::input
