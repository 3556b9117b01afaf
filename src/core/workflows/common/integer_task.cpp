#include "core/workflows/common/integer_task.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/store/key_state.hpp"

namespace fetool {
namespace {

constexpr std::int64_t longest_vector = 1 << 20;

// A decimal is kept as text, so that it stays exact, unless it is a plain whole number.
Json decimal_to_json(const std::string& text) {
  const auto whole = parse_integer(text);
  return whole ? Json(*whole) : Json(text);
}

std::string decimal_field(const Json& params, std::string_view name) {
  const Json& value = any_field(params, name);
  return value.is_string() ? value.get<std::string>() : json_line(value);
}

std::int64_t bound_in_units(const input::IntegerRange& range, std::string_view name) {
  const auto units = range.precision.units_of_bound(range.bound);
  if (!units || *units < 1) {
    throw bad_input("the bound on {} cannot be {}", name, in_quotes(range.bound))
        .with_hint(range.precision.rounds()
                       ? "it must be from 1 to 2^63 times the precision"
                       : "it must be a whole number from 1 to 2^63; --precision allows fractions");
  }
  return *units;
}

}  // namespace

const OptionSpecs& IntegerTask::options() {
  static const OptionSpecs specs{
      {"length", "N", "entries in a vector"},
      {"bound-x", "NUMBER", "the largest absolute value that will be encrypted"},
      {"bound-y", "NUMBER", "the largest absolute weight"},
      {"precision", "STEP", "round values and weights to multiples of this, such as 0.01"}};
  return specs;
}

const std::vector<std::string>& IntegerTask::fields() {
  static const std::vector<std::string> names{"length", "bound_x", "bound_y", "precision"};
  return names;
}

bool IntegerTask::any_given(const Options& options) {
  return std::ranges::any_of(IntegerTask::options(),
                             [&](const OptionSpec& spec) { return options.has(spec.name); });
}

void IntegerTask::apply(const Options& options, Json& params) {
  options.integer("length", 1, longest_vector);
  for (std::size_t i = 0; i < fields().size(); ++i) {
    const std::string_view option = IntegerTask::options()[i].name;
    if (const auto typed = options.text(option)) {
      params[fields()[i]] = decimal_to_json(*typed);
    } else if (option != "precision" && !params.contains(fields()[i])) {
      options.require(option);
    }
  }
}

IntegerTask IntegerTask::from_json(const Json& params) {
  input::Precision precision;
  if (params.contains("precision")) {
    const std::string step = decimal_field(params, "precision");
    const auto parsed = input::Precision::parse(step);
    if (!parsed) {
      throw bad_input("the precision cannot be {}", in_quotes(step))
          .with_hint("give a positive step, such as 0.01");
    }
    precision = *parsed;
  }
  IntegerTask task{static_cast<std::size_t>(integer_field(params, "length", 1, longest_vector)),
                   {precision, decimal_field(params, "bound_x")},
                   {precision, decimal_field(params, "bound_y")}};
  task.x_units = bound_in_units(task.x, "x");
  task.y_units = bound_in_units(task.y, "y");
  return task;
}

std::string IntegerTask::format(std::string_view units, int factors) const {
  return x.precision.rounds() ? x.precision.format(units, factors) : std::string(units);
}

Json IntegerTask::facts() const {
  Json facts{{"length", length},
             {"bound_x", decimal_to_json(x.bound)},
             {"bound_y", decimal_to_json(y.bound)}};
  if (x.precision.rounds()) {
    facts["precision"] = x.precision.text();
  }
  return facts;
}

std::uint64_t for_each_row(Call& call, std::size_t length, const input::IntegerRange& range,
                           const std::function<void(std::span<const std::int64_t>)>& take) {
  std::uint64_t rows = 0;
  for (Input& file : call.inputs) {
    for (input::VectorReader reader(file.data(), call.options, length); reader.next(); ++rows) {
      take(reader.integers(range));
    }
  }
  return rows;
}

void count_issued_keys(Call& call, std::uint64_t count, std::size_t length,
                       std::string_view at_full_length) {
  std::uint64_t issued = count;
  try {
    issued = store::KeyState(call.key()).add_issued_keys(count);
  } catch (const Error& error) {
    // The count only feeds a warning, so a key on read-only media stays usable.
    call.console.warn(fmt::format("issued keys are not being counted: {}", error.what()));
  }
  if (4 * issued > length) {
    call.console.warn(fmt::format(
        "{} issued under this {} key, more than a quarter of the length {}; whoever holds "
        "about half the length can recover small plaintexts, and the full length gives away {}",
        count_of(issued, "function key"), call.step.party == "client-key" ? "client" : "master",
        length, at_full_length));
  }
}

}  // namespace fetool
