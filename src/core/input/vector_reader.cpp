#include "core/input/vector_reader.hpp"

#include <charconv>
#include <cmath>

#include "core/base/text.hpp"
#include "core/input/file_kind.hpp"
#include "core/input/ids.hpp"
#include "core/input/json_cursor.hpp"
#include "core/input/limits.hpp"
#include "core/input/rows.hpp"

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
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, number);
  return error == std::errc{} && stop == end && word.size() <= limits::number_characters;
}

}  // namespace

const OptionSpecs& reading_options() {
  static const OptionSpecs options{
      {"header", "yes|no", "Whether a table's first row names its columns"},
      {"skip-lines", "N", "Lines to pass over at the top of a table"},
      {"delimiter", "CHAR", "What separates cells: comma, semicolon, tab, space or a character"},
      {"decimal", "point|comma", "The decimal mark; the other mark then groups thousands"},
      {"columns", "FIRST-LAST", "The columns of the vector, by name or by number from 1"},
      {"array", "NAME", "The .npz array or JSON field that holds the vectors or codes"},
      {"id-column", "NAME|N", "The column, field or array that holds the ids"},
      {"ids-header", "yes|no", "Whether a file of ids or labels starts with a header"},
      {"encoding", "NAME", "The encoding of text that is not Unicode, such as windows-1252"}};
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
    throw fault.hint().empty() && !row.element ? fault.with_hint(rows->hint()) : fault;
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

  // Whole numbers that a double holds exactly, which need no decimal arithmetic.
  bool quick_integer(std::size_t index, std::int64_t& value) const {
    if (!row.element) {
      return parse_quickly(row.words[index], value);
    }
    const double number = row.element->real(row.item(index));
    value = std::abs(number) < 0x1p53 ? static_cast<std::int64_t>(number) : 0;
    return static_cast<double>(value) == number;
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
  const Row& row = state.row;
  const bool quick = row.style.point == MarkMeaning::decimal;
  state.reals.resize(row.size());
  for (std::size_t index = 0; index < state.reals.size(); ++index) {
    double& value = state.reals[index];
    if (row.element) {
      value = row.element->real(row.item(index));
    }
    if (!(row.element || (quick && parse_quickly(row.words[index], value))) ||
        !std::isfinite(value)) {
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
  const bool quick = !range.precision.rounds();
  state.integers.resize(state.row.size());
  for (std::size_t index = 0; index < state.integers.size(); ++index) {
    std::int64_t& value = state.integers[index];
    if (!quick || !state.quick_integer(index, value) || value > *most || value < -*most) {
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

std::string VectorReader::place() const {
  return state_->rows->place();
}

}  // namespace fetool::input
