// The layout of a table of numbers. A row of data must never be taken for a title or a header.

#include <algorithm>
#include <ranges>

#include "cli/input/table.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

std::string delimiters_to_try(const Options& options) {
  std::string name = options.text("delimiter").value_or("any");
  // The earlier wins a tie.
  for (const auto& [word, letters] : {std::pair("any", "\n;\t|, "),
                                      {"comma", ","},
                                      {"semicolon", ";"},
                                      {"tab", "\t"},
                                      {"\\t", "\t"},
                                      {"space", " "}}) {
    if (name == word) {
      return letters;
    }
  }
  if (name.size() != 1 || name.find_first_of("0123456789.+-eE\"\n") == 0) {
    throw usage_error("--delimiter cannot be {}", in_quotes(name))
        .with_hint("give comma, semicolon, tab, space, or one character that is in no number");
  }
  return name;
}

// The right delimiter leaves the most numbers. A list without brackets counts only beside other
// cells, as "1,2,3" would be one under any other delimiter, and "Person 1,2,3" under spaces.
double numbers_left(const Words& row, char delimiter) {
  double count = 0;
  for (const std::string_view cell : row) {
    const std::size_t values = values_in(cell);
    const bool is_bare_list = values > 1 && lists_in(cell)[0].size() == cell.size();
    count += is_bare_list && (row.size() == 1 || delimiter == by_spaces)
                 ? 0
                 : static_cast<double>(values);
  }
  return count;
}

// What 1.234 and 1,234 mean, by the numbers that leave no doubt.
NumberStyle style_of(const Table& table) {
  bool points = false;
  bool commas = false;
  bool integers = false;
  for (const std::string_view cell : table.rows | std::views::join) {
    const CellKind kind = kind_of(cell);
    const std::size_t mark = cell.find_last_of(".,");
    integers |= kind == CellKind::integer;
    if (kind == CellKind::fraction && mark != nowhere &&
        !could_be_thousands(unquoted(cell), cell[mark])) {
      (cell[mark] == '.' ? points : commas) = true;
    }
  }
  // Semicolons come from the places that write decimal commas, and 1.234 for 1234.
  const bool continental = table.delimiter == ';' && !points;
  using enum MarkMeaning;
  return {commas || (continental && integers) ? unknown : decimal,
          continental || (commas && !points) ? decimal : unknown};
}

std::size_t cells_of(CellKind kind, const Words& row) {
  return std::ranges::count(row, kind, kind_of);
}

std::size_t numbers_in(const Words& row) {
  return row.size() - cells_of(CellKind::text, row) - cells_of(CellKind::empty, row);
}

// Words alone, or a short line such as "Export of 3 May 2026".
bool is_wording(const Words& row, const Words& data) {
  const std::size_t numbers = numbers_in(row);
  const std::size_t least_texts = kind_of(data[0]) == CellKind::text ? 2 : 1;
  return numbers == 0 || (filled(row) != filled(data) && kind_of(row[0]) == CellKind::text &&
                          numbers < numbers_in(data) &&
                          cells_of(CellKind::text, row) >= std::max(numbers, least_texts));
}

// Throughout, or in a row so wide that no vector of 0, 1, 2 and so on would stand above it.
bool has_fractions(const Words& row, std::size_t width) {
  return cells_of(CellKind::integer, row) == 0 ||
         (width >= 8 && cells_of(CellKind::fraction, row) > 0);
}

// The first of a row's numbers, if they are whole and count up in ones, in any order.
std::optional<std::int64_t> counts_from(std::vector<std::optional<std::int64_t>> numbers) {
  std::ranges::sort(numbers);
  const auto skips = [](auto low, auto high) { return high <= 0 || low != *high - 1; };
  return std::ranges::adjacent_find(numbers, skips) == numbers.end() ? numbers[0] : std::nullopt;
}

// Whether a row with numbers in it is a header, as pandas' ",0,1,2" is, or "id,2025,2026".
bool is_numbered_header(const Table& table, const Words& row, const Words& below, bool is_stated) {
  std::vector<std::optional<std::int64_t>> numbers;
  bool has_name = false;
  bool names_numbers = false;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::string_view cell = unquoted(row[column]);
    if (values_in(cell) > 0) {
      numbers.push_back(parse_integer(cell));
    } else if (column < below.size() && row[column] != below[column] && names_labels(cell)) {
      has_name = true;
      names_numbers |= values_in(below[column]) > 0;
    }
  }
  if (!std::ranges::all_of(numbers, [](auto number) { return number.has_value(); })) {
    return false;
  }
  const std::size_t count = numbers.size();
  const auto first = counts_from(numbers);
  const bool is_pandas = first == 0 && std::ranges::is_sorted(numbers);
  const bool counts = first == 0 || (first == 1 && count > 1);
  const bool is_unlike_below = count > 2 && has_fractions(below, count);
  const bool heads_lists = filled(row) == 1 && values_in(below[0]) > 1;
  // ",1,2" may have lost its first value, unless it stands above an index.
  const bool has_corner = unquoted(row[0]).empty() && !unquoted(below[0]).empty() &&
                          (is_pandas || below[0] == "0" || values_in(below[0]) == 0);
  const bool has_sign = has_corner || (has_name && (first == 0 || count > 2));
  const bool is_sure =
      names_numbers || (counts && has_sign) || (is_pandas && (is_unlike_below || heads_lists));
  const bool may_be = has_name || (is_pandas && count > 1) || (first == 0 && is_unlike_below);
  refuse_if(may_be && !is_sure && !is_stated, Hint{"say which with --header yes or --header no"},
            "{}: could be a header or a vector", table.stream().line_place(row[0]));
  return is_sure || may_be;
}

// The row of the sample that names the columns, or else the first of data.
std::pair<std::size_t, bool> find_header(const Table& table, bool is_stated) {
  const std::vector<Words>& rows = table.rows;
  const auto has_cells = [](const Words& row) { return filled(row) > 0; };
  const Words& typical = *std::ranges::max_element(rows.end() - std::min(4L, std::ssize(rows)),
                                                   rows.end(), {}, numbers_in);
  const auto data =
      std::ranges::find_if_not(rows, [&](const Words& row) { return is_wording(row, typical); });
  if (data == rows.end()) {
    throw bad_input("{}: has no numbers, only text such as {}",
                    table.stream().line_place(rows.back()[0]), in_quotes(rows.back()[0]))
        .with_hint("if numbers are there, see --delimiter and --skip-lines");
  }
  const auto first = static_cast<std::size_t>(data - rows.begin());
  // The fullest line is the header. Words below it are taken as data, and so are refused.
  const auto header = std::ranges::max_element(
      rows.begin(), data, {}, [](const Words& row) { return cells_of(CellKind::text, row); });
  // R writes no name above the names of its rows.
  const bool has_id = (*data)[0].starts_with('"') || kind_of((*data)[0]) == CellKind::text;
  const bool has_header =
      first > 0 && has_cells(*header) &&
      filled(*header) +
              (has_id && header + 1 == data && filled(*header) == header->size() ? 1 : 0) >=
          filled(*data);
  const auto below = std::find_if(data + 1, rows.end(), has_cells);
  if (has_header && (filled(*header) > 1 || filled(*data) == 1 || below == rows.end())) {
    return {header - rows.begin(), true};
  }
  if ((below != rows.end() && is_numbered_header(table, *data, *below, is_stated)) ||
      (is_stated && !has_header)) {
    return {first, true};
  }
  // "ann,," above "bob,1,2" is no title if it is a person with no values.
  if (first > 0 && has_id && has_cells(data[-1]) && data[-1].size() >= filled(*data)) {
    throw bad_input("{}: could be a title, or a row whose values are missing",
                    table.stream().line_place(data[-1][0]))
        .with_hint(
            fmt::format("--skip-lines {} passes over it", table.stream().line_of(data[-1][0])));
  }
  return {std::any_of(rows.begin(), data, has_cells) ? first : 0, false};
}

}  // namespace

std::unique_ptr<Records> number_table(TextStream text, const Options& options) {
  auto table = std::make_unique<Table>(std::move(text), options,
                                       options.integer("skip-lines", 0, INT64_MAX).value_or(0));
  const auto mark = options.choice("decimal", {"point", "comma"});
  const std::string candidates = delimiters_to_try(options);
  table->divide(candidates, [&](const Words& row, char delimiter) {
    return numbers_left(row, delimiter) / (mark == "comma" && delimiter == ',' ? 2 : 1);
  });
  refuse_if(table->rows.empty(), "{}: holds no vectors", table->stream().name());
  table->skips_empty_rows = options.has("skip-empty-rows");
  table->has_numbers = true;
  table->hint = "if the table was misread, see --header, --skip-lines, --delimiter and --decimal";
  const auto header = options.choice("header", {"yes", "no"});
  const auto [first, has_header] =
      header == "no" ? std::pair(0UL, false) : find_header(*table, header.has_value());
  table->start_at(first, has_header);
  using enum MarkMeaning;
  const NumberStyle stated =
      mark == "point" ? NumberStyle{decimal, thousands} : NumberStyle{thousands, decimal};
  table->style = mark ? stated : style_of(*table);
  return table;
}

}  // namespace fetool::input
