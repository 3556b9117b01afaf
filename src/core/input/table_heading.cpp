// Tells titles and headers from data. A row of data must never be taken for either.

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/table_sample.hpp"

namespace fetool::input {
namespace {

struct CellCounts {
  std::size_t texts = 0;
  std::size_t integers = 0;
  std::size_t others = 0;  // Fractions, missing numbers and lists.

  std::size_t numbers() const { return integers + others; }
};

CellCounts count_cells(const Words& record) {
  CellCounts counts;
  for (const std::string_view cell : record) {
    const CellKind kind = kind_of(cell);
    if (kind == CellKind::text) {
      ++counts.texts;
    } else if (kind != CellKind::empty) {
      ++(kind == CellKind::integer ? counts.integers : counts.others);
    }
  }
  return counts;
}

bool is_header_word(std::string_view cell) {
  return !folded(cell).empty() && (id_rank(unquoted(cell)) || names_row_numbers(cell));
}

// Words alone, or a short line such as "Export of 3 May 2026".
bool is_wording(const Words& record, const Words& data) {
  const CellCounts counts = count_cells(record);
  const std::size_t least_texts = kind_of(data.front()) == CellKind::text ? 2 : 1;
  return counts.numbers() == 0 ||
         (record.size() != data.size() && counts.numbers() < count_cells(data).numbers() &&
          kind_of(record.front()) == CellKind::text &&
          counts.texts >= std::max(counts.numbers(), least_texts));
}

// How many numbers the record has, if they count up from `first` as the names of columns do.
std::size_t counting_names(const Words& record, std::size_t first) {
  std::size_t count = 0;
  for (const std::string_view cell : record) {
    const CellKind kind = kind_of(cell);
    if (kind != CellKind::text && kind != CellKind::empty &&
        unquoted(cell) != std::to_string(first + count++)) {
      return 0;
    }
  }
  return count;
}

Error header_in_doubt(const TextStream& text, const Words& record, std::string_view what) {
  return bad_input("{}: {} could be a header or a vector", text.line_place(record.front()), what)
      .with_hint("say which with --header yes or --header no");
}

// Whether a record with numbers in it also has a cell that only a header would have.
bool has_header_cell(const Words& record, const Words& data) {
  if (count_cells(record).others > 0) {
    return false;
  }
  const bool from_zero = counting_names(record, 0) > 0;
  const bool counts = from_zero || counting_names(record, 1) > 1;
  // ",0,1" is a header, but ",1,2" is one only above an index: it may have lost its first value.
  if (unquoted(record.front()).empty() && !unquoted(data.front()).empty() &&
      (from_zero || (counts && (data.front() == "0" || kind_of(data.front()) == CellKind::text)))) {
    return true;
  }
  for (std::size_t column = 0; column < std::min(record.size(), data.size()); ++column) {
    if (is_header_word(record[column]) && record[column] != data[column] &&
        (counts || is_numeric(kind_of(data[column])))) {
      return true;
    }
  }
  return false;
}

// pandas names columns 0, 1, 2 and so on, which is also a vector that someone might mean.
bool is_bare_pandas_header(const TextStream& text, std::span<const Words> records,
                           std::optional<std::size_t> length) {
  const std::size_t columns = counting_names(records.front(), 0);
  if (columns == 0 || records.size() < 2) {
    return false;
  }
  const CellCounts below = count_cells(records[1]);
  if (columns == 1) {
    // One vector as a column, whose length tells, or a column of lists.
    if (records.front().size() > 1) {
      return false;
    }
    const auto lines = std::ranges::count(trimmed(text.text()), '\n');
    return kind_of(records[1].front()) == CellKind::list ||
           (length > 1 && text.complete() && static_cast<std::size_t>(lines) == length &&
            records.size() != length);
  }
  if ((columns >= 3 && below.integers == 0) || (columns >= 8 && below.others > 0)) {
    return true;
  }
  throw header_in_doubt(text, records.front(), "0, 1, ...");
}

std::vector<std::string> names_in(const Words& header, const Words& data) {
  std::vector<std::string> names;
  // R writes no name above its quoted row names.
  if (header.size() + 1 == data.size() && header.front().starts_with('"') &&
      data.front().starts_with('"') && !data.back().starts_with('"')) {
    names.emplace_back();
  }
  for (const std::string_view cell : header) {
    names.push_back(cell_text(cell));
  }
  return names;
}

}  // namespace

TableHeading find_heading(const TextStream& text, std::span<const Words> records,
                          const Expectation& expected) {
  const auto stated = expected.options.choice("header", {"yes", "no"});
  if (stated == "no" || records.empty()) {
    return {};
  }
  std::size_t first = 0;
  while (first < records.size() && is_wording(records[first], records.back())) {
    ++first;
  }
  if (first == records.size()) {
    const std::string_view last = records.back().front();
    throw bad_input("{}: has no numbers, only text such as {}", text.line_place(last),
                    in_quotes(last))
        .with_hint("if numbers are there, see --delimiter and --skip-lines");
  }
  const Words& data = records[first];
  const auto rest = records.subspan(first);
  const bool numbered = rest.size() > 1 && has_header_cell(data, rest[1]);
  if (first > 0 && !numbered) {
    // The fullest line is the header. Words below it are taken as data, and so are refused.
    const auto header = std::ranges::max_element(
        records.first(first), {}, [](const Words& record) { return count_cells(record).texts; });
    std::vector<std::string> names = names_in(*header, data);
    if (names.size() >= data.size()) {
      return {static_cast<std::size_t>(header - records.begin()) + 1, std::move(names)};
    }
  }
  if (numbered || (stated ? first == 0 || counting_names(data, 0) > 0
                          : is_bare_pandas_header(text, rest, expected.length))) {
    return {first + 1, names_in(data, rest.back())};
  }
  // "name,2025,2026" has years for names, unless "name" is an id.
  if (!stated && rest.size() > 1 && is_header_word(data.front()) &&
      data.front() != rest[1].front() && count_cells(data).others == 0) {
    throw header_in_doubt(text, data, "the row of " + in_quotes(data.front()));
  }
  return {first, {}};
}

}  // namespace fetool::input
