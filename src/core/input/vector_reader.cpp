#include "core/input/vector_reader.hpp"

#include <charconv>
#include <cmath>

#include "core/base/text.hpp"
#include "core/input/file_kind.hpp"
#include "core/input/ids.hpp"
#include "core/input/json_cursor.hpp"
#include "core/input/limits.hpp"
#include "core/input/rows.hpp"
#include "core/input/table_sample.hpp"

namespace fetool::input {
namespace {

std::unique_ptr<Rows> open_rows(Source& source, const Expectation& expected) {
  switch (recognise(source, "vectors")) {
    case FileKind::npy:
      return npy_rows(source, expected);
    case FileKind::npz:
      return npz_rows(source, expected);
    case FileKind::fvecs:
      return fvecs_rows(source);
    case FileKind::text:
      break;
  }
  TextStream text(source, expected.options);
  const bool is_json = starts_as_json(text);
  return (is_json ? json_rows : table_rows)(std::move(text), expected);
}

template <class Number>
bool parse_quickly(std::string_view word, Number& number) {
  const char* const end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number);
  return error == std::errc{} && stop == end && word.size() <= limits::number_characters;
}

}  // namespace

const OptionSpecs& reading_options() {
  static const OptionSpecs options{
      {"header", "yes|no", "whether a table's first row names its columns"},
      {"skip-lines", "N", "lines to pass over at the top of a table"},
      {"delimiter", "CHAR", "what separates cells: comma, semicolon, tab, space or a character"},
      {"decimal", "point|comma", "the decimal mark; the other mark then groups thousands"},
      {"columns", "FIRST-LAST", "the columns of the vector, by name or by number from 1"},
      {"array", "NAME", "the .npz array or JSON field that holds the vectors or codes"},
      {"id-column", "NAME|N", "the column, field or array that holds the ids"},
      {"ids-header", "yes|no", "whether a file of ids or labels starts with a header"},
      {"encoding", "NAME", "the encoding of text that is not Unicode, such as windows-1252"}};
  return options;
}

struct VectorReader::State {
  std::string name;
  std::unique_ptr<Rows> rows;
  std::optional<std::size_t> length;
  Row row;
  bool has_read = false;
  Speller speller;
  Element::DecimalText digits{};
  SecretBuffer<double> reals;
  SecretBuffer<std::int64_t> integers;
  std::optional<std::string> id;

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { wipe(digits.data(), digits.size()); }

  // A value in the form that Decimal parses.
  std::string_view plain(std::size_t index) {
    const std::string_view word =
        row.element ? row.element->decimal(row.item(index), digits) : row.words[index];
    const NumberStyle style = row.element ? NumberStyle{} : row.style;
    if (style.point == MarkMeaning::decimal && !word.starts_with('+') && Decimal::parse(word)) {
      return word;
    }
    if (const auto spelt = speller.plain(word, style)) {
      return *spelt;
    }
    const Error fault = speller.fault(word, style).at(rows->place_of(row, index));
    const bool is_text = !row.element && kind_of(word) == CellKind::text;
    throw is_text && fault.hint().empty() ? fault.with_hint(rows->hint()) : fault;
  }

  double real(std::size_t index) {
    const std::string_view text = plain(index);
    double value = 0;
    // from_chars also refuses what is too small for a double, which is as good as 0.
    if (!parse_quickly(text, value) && Decimal::parse(text)->truncated(0) != 0) {
      throw bad_input("{}: {} is too large", rows->place_of(row, index), in_quotes(text));
    }
    return value;
  }

  std::int64_t units(std::size_t index, const IntegerRange& range, const Decimal& bound) {
    const std::string_view text = plain(index);
    const Decimal value = *Decimal::parse(text);
    if (std::is_gt(value.compare_magnitude(bound))) {
      throw bad_input("{}: {} is outside the bound of {} that setup fixed",
                      rows->place_of(row, index), in_quotes(text), range.bound);
    }
    const auto magnitude = range.precision.units_of_magnitude(value);
    if (!magnitude) {
      throw bad_input("{}: {} is not a whole number", rows->place_of(row, index), in_quotes(text))
          .with_hint("for decimals, give setup a step such as --precision 0.01");
    }
    return value.negative() ? -*magnitude : *magnitude;
  }

  bool quick_real(std::size_t index, double& value) const {
    if (row.element) {
      value = row.element->real(row.item(index));
      return true;
    }
    return row.style.point == MarkMeaning::decimal && parse_quickly(row.words[index], value);
  }

  // Whole numbers that need no decimal arithmetic.
  bool quick_integer(std::size_t index, std::int64_t& value) const {
    if (!row.element) {
      const std::string_view word = row.words[index];
      return parse_quickly(word.substr(0, word.size() - (word.ends_with(".0") ? 2 : 0)), value);
    }
    const double number = row.element->real(row.item(index));
    value = std::abs(number) < 0x1p53 ? static_cast<std::int64_t>(number) : 0;
    return static_cast<double>(value) == number;
  }

  // Rounds in binary, where the value is so far from a tie that decimal arithmetic must agree.
  bool quick_units(std::size_t index, double step, std::int64_t& units) const {
    const std::size_t width = row.element ? row.element->size : sizeof(double);
    const bool is_narrow = row.element && row.element->kind == Element::Kind::real && width < 8;
    double value = 0;
    if (!quick_real(index, value) || (is_narrow && (width == 2 || step < 1e-30))) {
      return false;
    }
    const double steps = value / step;
    const double doubt = std::abs(steps) * (is_narrow ? 0x1p-23 : 0x1p-48) + 0x1p-30;
    units = doubt < 0.5 ? std::llrint(steps) : 0;
    return std::abs(steps - static_cast<double>(units)) + doubt < 0.5;
  }
};

VectorReader::VectorReader(Source& source, const Options& options,
                           std::optional<std::size_t> length)
    : state_(std::make_unique<State>()) {
  state_->name = source.name();
  state_->length = length;
  state_->rows = open_rows(source, {options, length});
}

VectorReader::VectorReader(VectorReader&& other) noexcept = default;
VectorReader& VectorReader::operator=(VectorReader&& other) noexcept = default;
VectorReader::~VectorReader() = default;

bool VectorReader::next() {
  State& state = *state_;
  if (!state.rows->next(state.row)) {
    if (!state.has_read) {
      throw bad_input("{}: holds no vectors", state.name);
    }
    return false;
  }
  state.has_read = true;
  const std::size_t size = state.row.size();
  if (size == 0 || size > limits::vector_length) {
    throw bad_input("{}: a vector must have 1 to {} values", place(), limits::vector_length);
  }
  if (size != state.length.value_or(size)) {
    reals();  // A word that is no number, such as "...", is the likelier cause.
    throw bad_input("{}: has {}, not {}", place(), count_of(size, "value"), *state.length)
        .with_hint(state.rows->hint());
  }
  state.length = size;
  return true;
}

std::span<const double> VectorReader::reals() {
  State& state = *state_;
  state.reals.resize(state.row.size());
  for (std::size_t index = 0; index < state.reals.size(); ++index) {
    double& value = state.reals[index];
    if (!state.quick_real(index, value) || !std::isfinite(value)) {
      value = state.real(index);
    }
  }
  return state.reals;
}

std::span<const std::int64_t> VectorReader::integers(const IntegerRange& range) {
  State& state = *state_;
  const auto most = range.precision.units_of_bound(range.bound);
  if (!most) {
    throw usage_error("{} cannot be a bound at this precision", in_quotes(range.bound));
  }
  const Decimal bound = *Decimal::parse(range.bound);
  const bool rounds = range.precision.rounds();
  const double step = range.precision.approximate_step();
  // A value just past the bound can round to as many units as the bound does.
  const std::int64_t surely_within = *most - (rounds ? 1 : 0);
  state.integers.resize(state.row.size());
  for (std::size_t index = 0; index < state.integers.size(); ++index) {
    std::int64_t& value = state.integers[index];
    const bool quick =
        rounds ? state.quick_units(index, step, value) : state.quick_integer(index, value);
    if (!quick || value > surely_within || value < -surely_within) {
      value = state.units(index, range, bound);
    }
  }
  return state.integers;
}

const std::optional<std::string>& VectorReader::id() const {
  try {
    state_->id = state_->rows->id();
    if (state_->id) {
      check_id(*state_->id);
    }
  } catch (const Error& error) {
    throw std::string_view(error.what()).starts_with(state_->name + ": ") ? error
                                                                          : error.at(place());
  }
  return state_->id;
}

const std::vector<std::string>& VectorReader::column_names() const {
  return state_->rows->column_names;
}

std::size_t VectorReader::length() const {
  return *state_->length;
}

std::string VectorReader::place() const {
  return state_->rows->place();
}

}  // namespace fetool::input
