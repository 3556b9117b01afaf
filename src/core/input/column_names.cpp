#include "core/input/column_names.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/input/words.hpp"

namespace fetool::input {
namespace {

// For each stem, its columns by their numbers.
using Families = std::map<std::string_view, std::multimap<std::int64_t, std::size_t>>;

Families families_of(const std::vector<std::string>& names, const ColumnList& columns) {
  Families families;
  for (const std::size_t column : columns) {
    const std::string_view name = column < names.size() ? std::string_view(names[column]) : "";
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    if (const auto number = parse_integer(name.substr(stem))) {
      families[name.substr(0, stem)].emplace(*number, column);
    }
  }
  return families;
}

ColumnList columns_between(std::size_t first, std::size_t last) {
  ColumnList columns(last + 1 - first);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

}  // namespace

ColumnList named_columns(const std::string& place, std::string_view range,
                         const std::vector<std::string>& names, std::size_t width) {
  const bool is_name = std::ranges::find(names, range) != names.end();
  const std::size_t dash = is_name ? std::string_view::npos : range.find('-');
  const std::size_t first = named_column(place, range.substr(0, dash), names, width);
  const std::size_t last = named_column(place, range.substr(dash + 1), names, width);
  ColumnList columns = first <= last ? columns_between(first, last) : ColumnList{};
  const Families ends = families_of(names, {first, last});
  if (!parse_integer(range.substr(0, dash)) && ends.size() == 1 &&
      ends.begin()->second.size() == 2) {
    const auto& [stem, numbers] = *ends.begin();
    const auto family = families_of(names, columns_between(0, width - 1)).at(stem);
    columns.clear();
    for (const auto& [number, column] : family) {
      if (numbers.begin()->second == first && number >= numbers.begin()->first &&
          number <= numbers.rbegin()->first) {
        columns.push_back(column);
      }
    }
  }
  if (columns.empty()) {
    throw usage_error("--columns {} runs backwards", in_quotes(range));
  }
  return columns;
}

ColumnList largest_family(const std::vector<std::string>& names, const ColumnList& columns) {
  const Families families = families_of(names, columns);
  const auto largest = std::ranges::max_element(
      families, {}, [](const auto& family) { return family.second.size(); });
  if (families.empty() || (families.size() > 1 && largest->second.size() < telling_width)) {
    return columns;
  }
  ColumnList members;
  for (const auto& [number, column] : largest->second) {
    members.push_back(column);
  }
  std::ranges::sort(members);
  return members;
}

void check_column_order(const std::string& place, const std::vector<std::string>& names,
                        const ColumnList& columns) {
  const Families families = families_of(names, columns);
  if (families.size() != 1 || families.begin()->second.size() != columns.size()) {
    return;
  }
  const auto& [stem, family] = *families.begin();
  const auto [least, first] = *family.begin();
  const auto [most, last] = *family.rbegin();
  const bool are_positions = least <= 1 && most - least + 1 == std::ssize(columns);
  if (are_positions &&
      !std::ranges::is_sorted(family, {}, [](const auto& entry) { return entry.second; })) {
    const std::string by_name =
        stem.empty() ? ""
                     : fmt::format(", and --columns {}-{} by number", names[first], names[last]);
    throw bad_input("{}: the columns' names are numbered out of order", place)
        .with_hint(fmt::format("--columns {}-{} takes them as they stand{}", columns.front() + 1,
                               columns.back() + 1, by_name));
  }
}

}  // namespace fetool::input
