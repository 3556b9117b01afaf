// Files of ids and labels.

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>

#include "cli/input/array.hpp"
#include "cli/input/columns.hpp"
#include "cli/input/ids.hpp"
#include "cli/input/json.hpp"
#include "cli/input/table.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::input {
namespace {

// Were this wrong, the count of ids would be off by one, which is an error.
bool is_id_header(const Words& row, std::span<const Words> below) {
  const auto is_text = [](const Words& other) { return kind_of(other.back()) == CellKind::text; };
  const auto is_heading = [&](const std::string_view& cell) {
    // pandas heads a nameless column with 0. A header's word does not come again, as a label would.
    const std::size_t column = &cell - row.data();
    return unquoted(cell) == "0"
               ? row[0].empty() || (row.size() == 1 && std::ranges::all_of(below, is_text))
               : id_rank(unquoted(cell)) && std::ranges::none_of(below, [&](auto& other) {
                   return column < other.size() && other[column] == cell;
                 });
  };
  return (!below.empty() || (row.size() > 1 && values_in(row[0]) == 0)) &&
         std::ranges::any_of(row, is_heading);
}

std::unique_ptr<Records> id_table(TextStream text, const Options& options) {
  auto table = std::make_unique<Table>(std::move(text), options);
  const auto stated = options.text("id-column");
  const auto position = parse_integer(stated.value_or(""));
  table->divide_most_lines(position == 0 ? "" : std::string_view("\t;,| ", position ? 5 : 4));
  const std::vector<Words>& rows = table->rows;
  refuse_if(rows.empty(), "{}: holds no ids", table->stream().name());
  // Lines with one cell above a fuller header are a title.
  const std::size_t width =
      std::min(std::max(filled(rows.back()), filled(rows[rows.size() / 2])), 2UL);
  const auto top = std::ranges::find_if(rows, [&](const Words& row) {
    return filled(row) >= width || (row.size() > 1 && id_rank(row[0]));
  });
  const auto header = options.choice("ids-header", {"yes", "no"});
  const bool has_header =
      header ? header == "yes" : (stated && !position) || is_id_header(*top, {top + 1, rows.end()});
  table->start_at(has_header ? top - rows.begin() : 0, has_header);
  return table;
}

std::unique_ptr<Records> id_arrays(std::vector<Array>& arrays, const std::string& file,
                                   const Options& options) {
  const auto stated = arrays[0].name.empty() ? std::nullopt : options.text("id-column");
  const Array& best = at_place(file, [&]() -> Array& {
    return stated ? array_called(arrays, *stated)
                  : *std::ranges::min_element(arrays, {}, [](const Array& array) {
                      return std::pair(id_rank(array.name).value_or(SIZE_MAX),
                                       !array.element.is_text());
                    });
  });
  // Each id that is held takes 32 bytes, and a thousand of them deflate to one. So many ids of
  // under four bytes cannot be distinct, and wider ones are bounded by the file's own size.
  refuse_if(best.size > limits::array_ids && best.element.size < 4,
            "{}: has more than the limit of {} ids", file, limits::array_ids);
  auto labels = std::make_unique<ArrayLabels>();
  labels->take_labels(arrays, {}, best.size);
  if (best.fault) {
    throw best.fault->at(best.place);
  }
  return labels;
}

std::unique_ptr<Records> id_text(TextStream text, const Options& options) {
  if (!starts_as_json(text)) {
    return id_table(std::move(text), options);
  }
  const auto is_id = [stated = options.text("id-column").value_or("0")](
                         const Field& field, std::string_view name) -> std::size_t {
    const bool is_named = stated == "0" ? name.empty() || id_rank(name) : name == stated;
    return field.is_scalar() && is_named ? 1 : 0;
  };
  return json_records(std::move(text), {"ids", is_id, names_vectors, 1, false}, {});
}

// From the column `first` round to the one before it. One with no name has its number.
std::vector<std::pair<std::string, std::string>> labelled_cells(const Records& record,
                                                                std::size_t first) {
  std::vector<std::pair<std::string, std::string>> row;
  for (std::size_t index = 0; index < record.cells.size(); ++index) {
    const std::size_t column = (first + index) % record.cells.size();
    const std::string& name = record.names[column];
    row.emplace_back(name.empty() || parse_integer(name) ? std::to_string(column + 1) : name,
                     record.cells[column].empty() ? "" : record.text(column));
  }
  return row;
}

// OpenFace writes a class number and an image's path, with a folder for each person.
std::optional<Names> openface_people(const LabelTable& table) {
  Names people;
  std::map<std::string_view, std::size_t> first_by_number;
  std::map<std::string, std::size_t> first_by_folder;
  for (std::size_t row = 0; row < table.rows && table.names == Names{"1", "2"}; ++row) {
    const std::string folder = std::filesystem::path(table.cells[1][row]).parent_path().filename();
    if (folder.empty() || !parse_integer(table.cells[0][row]) ||
        first_by_number.emplace(table.cells[0][row], row).first->second !=
            first_by_folder.emplace(folder, row).first->second) {
      break;
    }
    people.emplace_back(trimmed(folder));
  }
  return people.size() == table.rows ? std::optional(people) : std::nullopt;
}

}  // namespace

void LabelTable::add(const std::vector<std::pair<std::string, std::string>>& row) {
  ++rows;
  for (const auto& [name, text] : row) {
    // The limit is for a file of vectors that is given as its own file of ids.
    const std::size_t column = std::ranges::find(names, name) - names.begin();
    if (column == names.size() && (column < 32 || (column < 64 && id_rank(name)))) {
      names.push_back(name);
      cells.emplace_back();
    }
    if (column < names.size()) {
      cells[column].resize(rows);
      cells[column].back() = text;
    }
  }
  std::ranges::for_each(cells, [&](Names& column) { column.resize(rows); });
}

IdFile::IdFile(Source& source, const Options& options) : file(source.name()) {
  const Content content = recognise(source, options, "ids");
  const std::string chosen = options.text("id-column").value_or("0");
  has_lines = content.kind == FileKind::text;
  std::vector<Array> arrays = has_lines ? std::vector<Array>{} : arrays_of(content);
  const auto records = has_lines ? id_text(TextStream(*content.source, options), options)
                                 : id_arrays(arrays, file, options);
  stated = chosen != "0" && arrays.size() != 1 ? std::optional(0) : std::nullopt;
  bool has_row_numbers = false;
  while (records->next()) {
    has_row_numbers |= rows == 0 && records->names.size() > 1 && counts_rows(records->sample()) &&
                       parse_integer(records->text(0)) <= 1;
    const auto find_stated = [&] { return named_column(chosen, records->names); };
    add(labelled_cells(*records, stated ? at_place(records->place(), find_stated) : 0));
    lines.push_back(records->line);
  }
  refuse_if(rows == 0, "{}: holds no ids", file);
  for (std::size_t column = has_row_numbers ? 1 : 0; column < names.size(); ++column) {
    const bool may_be =
        has_lines || names.size() == 1 || kind_of(cells[column][0]) == CellKind::text;
    if (may_be && (records->kind != Records::Kind::json || names == Names{"1"})) {
      nameless.push_back(column);
    }
  }
  if (auto people = stated ? std::nullopt : openface_people(*this)) {
    stated = names.size();
    names.emplace_back("person");
    cells.push_back(std::move(*people));
  }
}

std::size_t IdFile::id_column(std::optional<std::size_t> without) const {
  ColumnList all(names.size());
  std::iota(all.begin(), all.end(), 0);
  ColumnList others = nameless;
  std::erase(all, without.value_or(nowhere));
  std::erase(others, without.value_or(nowhere));
  try {
    const auto column = stated ? stated : input::id_column(names, all, others);
    refuse_if(!column && !without, Hint{"name one with --id-column"},
              "has no field or array that is named as ids are");
    return column ? *column : *without;
  } catch (const Error& error) {
    throw error.at(file).with_hint(error.hint() + (!nameless.empty() && names[0] == "1"
                                                       ? ", or whole lines with --id-column 0"
                                                       : ""));
  }
}

const std::string& IdFile::id(std::size_t row, std::size_t column) const {
  at_place(fmt::format("{}: {} {}", file, has_lines ? "line" : "item", lines[row]),
           [&] { store::check_id(cells[column][row]); });
  return cells[column][row];
}

}  // namespace fetool::input
