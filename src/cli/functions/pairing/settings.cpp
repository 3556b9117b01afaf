#include "cli/functions/pairing/settings.hpp"

#include <bit>
#include <cmath>

#include "cli/commands/presets.hpp"
#include "cli/functions/clients.hpp"
#include "cli/functions/table_sample.hpp"
#include "core/base/text.hpp"
#include "core/math/pairing/logarithm.hpp"

namespace fetool::pairing {
namespace {

const Curve* curve_of(const Json& params) {
  const std::string name = text_field(params, "curve");
  if (const Curve* curve = find_curve(name)) {
    return curve;
  }
  throw bad_input("no curve is called {}", in_quotes(name)).with_hint(suggest(name, curve_names()));
}

functions::Shape shape_of(const Traits& traits, const Json& params, const IntegerTask& task) {
  const std::int64_t clients =
      traits.has_clients ? integer_field(params, "clients", 1, most_clients) : 1;
  return {task.length, static_cast<std::size_t>(clients), traits.degree == 2};
}

// The largest result if no weight passes one unit. A double is exact far beyond the limit on
// results, and cannot overflow here.
double result_per_unit(const IntegerTask& task, const functions::Shape& shape) {
  const auto x = static_cast<double>(task.x_units);
  return static_cast<double>(shape.weights()) * (shape.quadratic ? x * x : x);
}

std::int64_t largest_result(const IntegerTask& task, const functions::Shape& shape) {
  // The bound on a table's weights holds for their absolute sum too.
  const double per_unit =
      task.table ? static_cast<double>(task.x_units) : result_per_unit(task, shape);
  const double largest = per_unit * static_cast<double>(task.y_units);
  if (task.table && largest > static_cast<double>(Logarithm::largest_bound)) {
    throw bad_input("a key for this table has {} weights, and the discrete logarithm allows {}",
                    shape.weights(),
                    Logarithm::largest_bound / task.x_units / functions::units_per_weight)
        .with_hint("rlwe and paillier take wider tables");
  }
  if (largest > static_cast<double>(Logarithm::largest_bound)) {
    throw bad_input(
        "these bounds allow results up to {:.3g}{}, too large to decrypt: the discrete logarithm "
        "would be too slow above 2^{} ({:.3g})",
        largest, task.y.precision.rounds() ? " steps" : "",
        std::countr_zero(std::uint64_t{Logarithm::largest_bound}),
        static_cast<double>(Logarithm::largest_bound))
        .with_hint("lower the length or a bound, or use a coarser --precision or --precision-y");
  }
  return static_cast<std::int64_t>(largest);
}

void refuse_unknown_settings(const Traits& traits, const Json& params) {
  std::vector<std::string> known = IntegerTask::fields();
  known.emplace_back("curve");
  if (traits.has_clients) {
    known.emplace_back("clients");
  }
  refuse_unknown_fields(params, known);
}

// In a fixed order, whatever the file's was.
Json settings_to_json(const Traits& traits, const Settings& settings) {
  Json params{{"curve", settings.curve->name()}};
  if (traits.has_clients) {
    params["clients"] = settings.clients;
  }
  params.update(settings.task.facts());
  return params;
}

}  // namespace

OptionSpecs setup_options(const Traits& traits) {
  const OptionSpecs specs = OptionSpecs{params_option} + IntegerTask::options() +
                            (traits.degree == 1 ? like_options() : OptionSpecs{});
  return traits.has_clients ? specs + OptionSpecs{clients_option} : specs;
}

Settings settings_from_json(const Traits& traits, const Json& params) {
  refuse_unknown_settings(traits, params);
  const IntegerTask task = IntegerTask::from_json(params);
  const functions::Shape shape = shape_of(traits, params, task);
  if (task.table &&
      (shape.quadratic || (traits.hides_weights && task.length == task.table->names.size()))) {
    throw bad_input("{} cannot take this table", traits.name);
  }
  if (shape.entries() > traits.most_length) {
    throw bad_input("{} takes at most {} entries{}, not {}", traits.name, traits.most_length,
                    traits.has_clients ? " from all clients together" : "", shape.entries());
  }
  return {task,          curve_of(params), traits.degree,
          shape.clients, shape.weights(),  largest_result(task, shape)};
}

Json choose_params(const Traits& traits, const Options& options) {
  const auto checked = [&](Json params) {
    const auto finest = [&](const IntegerTask& task, functions::WeightBounds bounds) {
      return functions::finest_for_pairing(result_per_unit(task, shape_of(traits, params, task)),
                                           task.x_units, bounds);
    };
    refuse_unknown_settings(traits, params);
    params.update(IntegerTask::for_setup(params, finest).facts());
    return settings_to_json(traits, settings_from_json(traits, params));
  };
  const std::string name = options.text("params").value_or(curve_names().front());
  Json params = load_params(traits.name, name);
  if (!IntegerTask::any_given(options) && !options.has(clients_option.name)) {
    return at_place(name, [&] { return checked(params); });
  }
  if (!options.has("params")) {
    params = {{"curve", name}};
  }
  if (traits.has_clients && (options.has(clients_option.name) || !params.contains("clients"))) {
    params["clients"] =
        *options.require(clients_option.name).integer(clients_option.name, 1, most_clients);
  }
  IntegerTask::apply(options, params, traits.hides_weights);
  return as_usage([&] { return checked(params); });
}

Description describe_settings(const Settings& settings) {
  const Curve& curve = *settings.curve;
  Description description = settings.task.describe();
  description.facts.update(
      {{"curve", curve.name()},
       {"security_bits", curve.security_bits()},
       {"quantum_security_bits", 0},
       {"largest_result",
        settings.task.format(std::to_string(settings.largest_result), settings.degree)}});
  if (curve.security_bits() < 128) {
    description.warnings.push_back(fmt::format(
        "the curve {} gives only about {} bits of security; use it to reproduce the report, not to "
        "protect data",
        curve.name(), curve.security_bits()));
  }
  if (settings.largest_result > Logarithm::slow_bound) {
    description.warnings.emplace_back(
        "with bounds this wide, the discrete logarithm can take up to a second for each result");
  }
  return description;
}

std::uint64_t size_of_points(const Curve& curve, std::size_t in_g1, std::size_t in_g2) {
  return in_g1 * curve.g1().encoded_size() + in_g2 * curve.g2().encoded_size();
}

Json ciphertext_sizes(const Setup& setup, std::uint64_t size) {
  const Header header{"ciphertext", setup};
  return {{"ciphertext_of_one_vector", predict_file_size(header, {{size}})},
          {"ciphertext_of_1000_vectors", predict_file_size(header, {{size, 1000}})}};
}

}  // namespace fetool::pairing
