#include "cli/input/vector_reader.hpp"

#include <algorithm>
#include <cmath>

#include "cli/input/array.hpp"
#include "cli/input/columns.hpp"
#include "cli/input/json.hpp"
#include "cli/input/table.hpp"
#include "cli/input/values.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::input {
namespace {

// A list's numbers may be in quotes, and so may the list. JavaScript writes {"0": …, "1": …}.
std::size_t list_size(const Field& field, std::string_view name) {
  const bool is_list =
      field.kind != Field::Kind::word && std::ranges::all_of(field.fields, [&](const Field& item) {
        return item.is_scalar() && (field.kind == Field::Kind::array
                                        ? kind_of(item.cell()) != CellKind::list
                                        : parse_integer(item.name) == &item - field.fields.data());
      });
  const bool is_label =
      (names_labels(name) || name == "columns") && field.written().find('.') == nowhere;
  if (!is_list || is_label) {
    return 0;
  }
  if (field.kind == Field::Kind::list) {
    return field.count;
  }
  return kind_of(field.cell()) == CellKind::list ? values_in(field.cell()) : 0;
}

std::unique_ptr<Records> open_records(const Content& file, std::optional<std::size_t> length,
                                      const Options& options) {
  if (file.kind != FileKind::text) {
    return array_vectors(file, length, options);
  }
  TextStream text(*file.source, options);
  return starts_as_json(text)
             ? json_records(std::move(text), {"vector", list_size, names_vectors, length}, options)
             : number_table(std::move(text), options);
}

}  // namespace

const OptionSpecs& reading_options() {
  static const OptionSpecs options{
      {"header", "yes|no", "whether a table's first row names its columns"},
      {"skip-lines", "N", "lines to pass over at the top of a table"},
      {"delimiter", "CHAR", "what separates cells: comma, semicolon, tab, space or a character"},
      {"decimal", "point|comma", "the decimal mark; the other mark then groups thousands"},
      {"comments", "yes|no", "whether a line that starts with '# ' is a comment"},
      {"skip-empty-rows", "", "pass over rows whose every cell is empty"},
      {"columns", "LIST", "the vector's columns, by name or number from 1, as in age,3,e0-e127"},
      {"array", "NAME", "the array or JSON field that holds the templates; '*' if keys are ids"},
      {"flatten", "", "join an array's last axes, or a table's one column, into one vector"},
      {"id-column", "NAME|N", "the column, field or array that holds the ids"},
      {"ids-header", "yes|no", "whether a file of ids or labels starts with a header"},
      {"join-on", "NAME|none", "the column by which that file is joined to the templates"},
      {"allow-no-face", "", "take embeddings in which DeepFace says that it found no face"},
      {"encoding", "NAME", "the encoding of text that is not UTF-8, such as windows-1252"}};
  return options;
}

struct VectorReader::State {
  Options options;
  std::optional<std::size_t> length;
  Content file;
  std::unique_ptr<Records> records;
  Columns columns;
  Names names;  // Of the columns of values, in the first record.
  Values values;
  std::uint64_t count = 0;
  Words lists;          // Those of the record's cell that are still to come, from the last.
  std::string picking;  // --columns, where it picks among the values of an array or list.
  SecretBuffer<double> sums{0, 0};  // Of the first and last columns of values.
  // Of a vector that is a column.
  SecretBuffer<char> column_text;
  std::vector<std::uint64_t> lines;
  std::function<void(const Records&, Reading&)> look;

  std::string place() const {
    return lines.size() > 1
               ? fmt::format("{}: lines {} to {}", file.source->name(), lines[0], lines.back())
               : records->place();
  }

  std::string place_of(std::size_t index) const {
    if (records->element || !lines.empty()) {
      return lines.empty() ? fmt::format("{}, column {}", place(), index + 1)
                           : fmt::format("{}: line {}, column {}", file.source->name(),
                                         lines[index], columns.values[0] + 1);
    }
    const std::string cell =
        records->place_of(columns.values[columns.are_lists ? 0 : index], values.words[index]);
    return columns.are_lists && records->kind == Records::Kind::table
               ? fmt::format("{}, value {}", cell, index + 1)
               : cell;
  }

  // JSON's fields may come in any order, but each record must have those of the first.
  void choose_columns() {
    if (look) {
      Reading reading{options, length};
      look(*records, reading);
      options = std::move(reading.options);
      length = reading.length;
    }
    const std::string stated = options.text("columns").value_or("");
    const bool is_one_list =
        records->cells.size() == 1 && values_in(records->cells[0]) > 1 && stated != "1";
    const bool are_positions = stated.find_first_not_of("0123456789-, ") == nowhere;
    picking = are_positions && (records->element || is_one_list) ? stated : "";
    columns = picking.empty() || records->element ? find_columns(*records, length, options)
                                                  : Columns{{0}, true};
    Names found(columns.values.size());
    std::ranges::transform(columns.values, found.begin(),
                           [&](auto at) { return records->names[at]; });
    if (count == 0) {
      names = found;
    } else if (found != names && (!columns.are_lists || !(found[0].empty() || names[0].empty()))) {
      refuse_if(!std::ranges::is_permutation(found, names),
                Hint{"name those of the vector with --array or --columns"},
                "has other fields than the first record");
      std::ranges::transform(names, columns.values.begin(), [&](auto& name) {
        return std::ranges::find(records->names, name) - records->names.begin();
      });
    }
  }

  bool next_record() {
    if (!records->next()) {
      return false;
    }
    if (records->has_new_names) {
      at_place(place(), [&] { choose_columns(); });
    }
    ++count;
    for (const std::size_t column : columns.vacant) {
      if (values_in(records->cells[column]) > 0) {
        throw bad_input("{}: has a number in column {}, which is empty above", place(), column + 1)
            .with_hint("name the vector's columns with --columns");
      }
    }
    if (!columns.labels.empty() && !columns.are_lists && !records->element) {
      refuse_totals();
    }
    return true;
  }

  // A spreadsheet's last row often sums the others, or has their mean. A vector that is merely
  // called "total" does not.
  void refuse_totals() {
    bool sums_up = count > 1;
    for (std::size_t edge = 0; edge < 2; ++edge) {
      const std::string_view cell =
          records->cells[edge == 0 ? columns.values[0] : columns.values.back()];
      const double value =
          parse_real(values.speller.plain(cell, records->style).value_or("")).value_or(0);
      const double gap =
          std::min(std::abs(value - sums[edge]),
                   std::abs(value - sums[edge] / std::max(1.0, static_cast<double>(count - 1))));
      sums_up = sums_up && gap <= 1e-3 * std::abs(value);
      sums[edge] += value;
    }
    for (const std::size_t column : sums_up ? columns.labels : ColumnList{}) {
      const std::string word = folded(records->cells[column]);
      refuse_if(word.find("total") != nowhere || word == "all" || word == "sum" || word == "mean" ||
                    word == "average",
                Hint{"delete it, or give it another name if it is a vector"},
                "{}: is a row of totals", place());
    }
  }

  // One vector with a value on each line. Beside other columns it may be one value of each person,
  // unless those name its features or are the index of a pandas Series.
  void gather_column() {
    const auto is_index = [&](std::size_t at) {
      return names_row_numbers(records->names[at]) || names_vectors(records->names[at]);
    };
    refuse_if(!options.has("flatten") && (records->kind != Records::Kind::table ||
                                          !std::ranges::all_of(columns.labels, is_index)),
              Hint{"--flatten reads one column as one vector; or see --columns and --skip-lines"},
              "{}: has only 1 value", place());
    const bool is_bare = records->names == Names{""} && !options.has("header");
    names.clear();
    std::vector<std::size_t> ends{0};
    do {
      const std::string_view cell = records->cells[columns.values[0]];
      refuse_if(ends.size() > limits::vector_length || column_text.size() > limits::record_bytes,
                "{}: its column is longer than a vector may be", file.source->name());
      column_text.insert(column_text.end(), cell.begin(), cell.end());
      ends.push_back(column_text.size());
      lines.push_back(records->line);
      if (!columns.texts.empty()) {
        names.push_back(records->text(columns.texts[0]).substr(0, store::longest_id));
      }
    } while (records->next());
    const std::string_view text = text_of(bytes_of(column_text));
    // pandas heads a nameless column with 0, where a value among fractions would be 0.0.
    if (is_bare && text.substr(0, ends[1]) == "0" && lines.size() - 1 == length &&
        std::cmp_equal(std::ranges::count(text, '.'), *length)) {
      ends.erase(ends.begin());
      lines.erase(lines.begin());
    }
    for (std::size_t index = 1; index < ends.size(); ++index) {
      values.words.push_back(text.substr(ends[index - 1], ends[index] - ends[index - 1]));
    }
    columns.labels.clear();
    columns.texts.clear();
  }

  void take_values() {
    values.element = records->element;
    values.items = records->items;
    values.style = columns.are_lists ? NumberStyle{} : records->style;
    if (columns.are_lists) {
      if (lists.empty()) {
        lists = lists_in(records->cells[columns.values[0]]);
        std::ranges::reverse(lists);
      }
      split_list(lists.back(), values.words);
      lists.pop_back();
    } else if (columns.values.size() == 1 && length != 1) {
      gather_column();
    } else {
      values.words.resize(columns.values.size());
      std::ranges::transform(columns.values, values.words.begin(),
                             [&](auto at) { return records->cells[at]; });
    }
    if (!picking.empty()) {
      values.pick(at_place(place(), [&] { return named_columns(picking, Names(values.size())); }));
    }
  }
};

VectorReader::VectorReader(Source& source, const Options& options,
                           std::optional<std::size_t> length)
    : state_(std::make_unique<State>(options, length, recognise(source, options, "vectors"))) {
  state_->records = open_records(state_->file, length, options);
  state_->values.place_of = [state = state_.get()](std::size_t index) {
    return state->place_of(index);
  };
}

VectorReader::VectorReader(VectorReader&& other) noexcept = default;
VectorReader& VectorReader::operator=(VectorReader&& other) noexcept = default;
VectorReader::~VectorReader() = default;

void VectorReader::before_columns(std::function<void(const Records&, Reading&)> look) {
  state_->look = std::move(look);
}

bool VectorReader::next() {
  State& state = *state_;
  if (state.lists.empty() && (!state.lines.empty() || !state.next_record())) {
    refuse_if(state.count == 0, "{}: holds no vectors", file());
    return false;
  }
  state.take_values();
  const std::size_t size = state.values.size();
  if (size == 0 || size > limits::vector_length || size != state.length.value_or(size)) {
    refuse_if(size == 0, "{}: the vector is null or empty", place());
    refuse_if(size > limits::vector_length, "{}: has more than the limit of {} values", place(),
              limits::vector_length);
    state.values.reals();  // A word that is no number, such as "...", is the likelier cause.
    throw bad_input("{}: has {}, not {}", place(), count_of(size, "value"), *state.length)
        .with_hint(state.records->hint);
  }
  state.length = size;
  return true;
}

std::span<const double> VectorReader::reals() {
  const Records& record = *state_->records;
  for (const std::size_t column : state_->columns.labels) {
    if (record.names[column] == "face_confidence" && parse_real(record.text(column)) == 0) {
      refuse_if(!state_->options.has("allow-no-face"),
                Hint{"for crops that were embedded with its detector off, give --allow-no-face"},
                "{}: DeepFace found no face there: its face_confidence is 0", place());
    }
  }
  return state_->values.reals();
}

std::span<const std::int64_t> VectorReader::integers(const IntegerRange& range) {
  return state_->values.integers(range);
}

Labels VectorReader::labels() const {
  return labels_of(*state_->records, state_->columns.labels, state_->columns.texts,
                   state_->options);
}

Names VectorReader::column_names() const {
  const Names& names = state_->names;
  const auto is_position = [](const std::string& name) {
    return name.empty() || parse_integer(name);
  };
  const bool are_positions =
      std::ranges::all_of(names, is_position) && std::ranges::is_sorted(names, {}, parse_integer);
  return state_->columns.are_lists || are_positions ? Names{} : names;
}

std::size_t VectorReader::length() const {
  return *state_->length;
}

const std::string& VectorReader::file() const {
  return state_->file.source->name();
}

std::string VectorReader::place() const {
  return state_->place();
}

}  // namespace fetool::input
