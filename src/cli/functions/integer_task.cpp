#include "cli/functions/integer_task.hpp"

#include <algorithm>

#include "cli/functions/table_columns.hpp"
#include "cli/functions/table_sample.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

constexpr std::int64_t longest_vector = 1 << 20;

std::string decimal_field(const Json& params, std::string_view name) {
  const Json& value = any_field(params, name);
  return value.is_string() ? value.get<std::string>() : json_line(value);
}

input::Precision step_field(const Json& params, std::string_view name,
                            const input::Precision& otherwise) {
  if (!params.contains(name)) {
    return otherwise;
  }
  const std::string step = decimal_field(params, name);
  const auto parsed = input::Precision::parse(step);
  if (!parsed) {
    throw bad_input("the precision cannot be {}", in_quotes(step))
        .with_hint("give a positive step, such as 0.01");
  }
  return *parsed;
}

std::size_t clients_in(const Json& params) {
  return params.contains("clients") ? integer_field(params, "clients", 1, INT32_MAX) : 1;
}

functions::TableLayout table_of(const IntegerTask& task, const Json& params) {
  auto table = functions::TableLayout::from_json(params);
  const auto weights = static_cast<std::int64_t>(task.length * clients_in(params));
  if (task.length - table.names.size() > 1 || task.y.precision.rounds() ||
      task.x_units != functions::units_in_range ||
      Int128{functions::units_per_weight} * weights != task.y_units) {
    throw bad_input("the length, bounds and steps are not those of the table");
  }
  return table;
}

void apply_sample(const Options& options, Json& params, bool hides_weights) {
  for (const OptionSpec& spec : IntegerTask::options()) {
    if (options.has(spec.name)) {
      throw usage_error("--like sets the length, the bounds and the steps, so leave out --{}",
                        spec.name);
    }
  }
  for (const std::string& field : IntegerTask::fields()) {
    params.erase(field);
  }
  const functions::TableLayout table = read_sample(options);
  const std::size_t length = table.names.size() + (hides_weights ? 1 : 0);
  params.update({{"length", length},
                 {"bound_x", functions::units_in_range},
                 {"bound_y", functions::units_per_weight * length * clients_in(params)}});
  params.update(table.to_json());
}

}  // namespace

Json decimal_to_json(const std::string& text) {
  const auto whole = parse_integer(text);
  return whole ? Json(*whole) : Json(text);
}

input::IntegerRange range_of_values(const Json& params) {
  return {step_field(params, "precision", {}), decimal_field(params, "bound_x")};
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

const OptionSpecs& IntegerTask::options() {
  static const OptionSpecs specs{
      {"length", "N", "entries in a vector"},
      {"bound-x", "NUMBER", "the largest absolute value that will be encrypted"},
      {"bound-y", "NUMBER", "the largest absolute weight"},
      {"precision", "STEP", "round values to multiples of this, such as 0.01"},
      {"precision-y", "STEP",
       "the same for weights; with --precision, the default is as fine as the scheme affords"}};
  return specs;
}

const std::vector<std::string>& IntegerTask::fields() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"length", "bound_x", "bound_y", "precision", "precision_y"};
    std::ranges::copy(functions::TableLayout::fields(), std::back_inserter(all));
    return all;
  }();
  return names;
}

bool IntegerTask::any_given(const Options& options) {
  return std::ranges::any_of(IntegerTask::options() + like_options(),
                             [&](const OptionSpec& spec) { return options.has(spec.name); });
}

void IntegerTask::apply(const Options& options, Json& params, bool hides_weights) {
  if (options.has(like_option.name)) {
    apply_sample(options, params, hides_weights);
    return;
  }
  for (const OptionSpec& spec : like_options()) {
    if (options.has(spec.name)) {
      throw usage_error("--{} says how to read the sample, and needs --like", spec.name);
    }
  }
  options.integer("length", 1, longest_vector);
  for (std::size_t i = 0; i < IntegerTask::options().size(); ++i) {
    const std::string_view option = IntegerTask::options()[i].name;
    if (const auto typed = options.text(option)) {
      params[fields()[i]] = decimal_to_json(*typed);
    } else if (!option.starts_with("precision") && !params.contains(fields()[i])) {
      options.require(option);
    }
  }
}

IntegerTask IntegerTask::from_json(const Json& params) {
  const input::IntegerRange x = range_of_values(params);
  IntegerTask task{
      static_cast<std::size_t>(integer_field(params, "length", 1, longest_vector)),
      x,
      {step_field(params, "precision_y", x.precision), decimal_field(params, "bound_y")}};
  task.x_units = bound_in_units(task.x, "x");
  task.y_units = bound_in_units(task.y, "y");
  if (std::ranges::any_of(functions::TableLayout::fields(),
                          [&](const std::string& field) { return params.contains(field); })) {
    task.table = table_of(task, params);
  }
  return task;
}

IntegerTask IntegerTask::for_setup(const Json& params, const FinestStep& finest) {
  if (!params.contains("precision") || params.contains("precision_y")) {
    return from_json(params);
  }
  const std::string bound = decimal_field(params, "bound_y");
  std::vector<std::string> steps;
  std::vector<std::int64_t> bounds;
  for (std::optional step = step_field(params, "precision", {}); step; step = step->tenth()) {
    const auto units = step->units_of_bound(bound);
    if (!units || *units > functions::most_weight_units) {
      break;
    }
    if (*units > 0) {
      steps.push_back(step->text());
      bounds.push_back(*units);
    }
  }
  if (steps.empty()) {
    return from_json(params);
  }
  const auto with_step = [&](std::size_t index) {
    Json chosen = params;
    chosen["precision_y"] = steps[index];
    return from_json(chosen);
  };
  return with_step(finest(with_step(0), bounds));
}

std::string IntegerTask::format(std::string_view units, int degree) const {
  return y.precision.rounds() ? x.precision.format(units, degree, y.precision) : std::string(units);
}

std::int64_t IntegerTask::weight_stride() const {
  return std::max<std::int64_t>(1, y.precision.units_of_bound(x.precision.text()).value_or(1));
}

functions::Rounding IntegerTask::rounding(const functions::Shape& shape) const {
  const double step = x.precision.approximate_step();
  return {y.precision.approximate_step(), step, x.precision.rounds(),
          parse_real(x.bound).value_or(step * static_cast<double>(x_units)), shape.quadratic};
}

Json IntegerTask::facts() const {
  Json facts{{"length", length},
             {"bound_x", decimal_to_json(x.bound)},
             {"bound_y", decimal_to_json(y.bound)}};
  if (x.precision.rounds()) {
    facts["precision"] = x.precision.text();
  }
  if (y.precision != x.precision) {
    facts["precision_y"] = y.precision.text();
  }
  if (table) {
    facts.update(table->to_json());
  }
  return facts;
}

Description IntegerTask::describe() const {
  Description description{facts()};
  if (table) {
    description.notes.push_back(
        fmt::format("the table has {}: {}; their names and coarse ranges are public, in every key "
                    "and ciphertext",
                    count_of(table->names.size(), "column"), some_of(table->names)));
  }
  return description;
}

}  // namespace fetool
