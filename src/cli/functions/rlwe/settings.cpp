#include "cli/functions/rlwe/settings.hpp"

#include <cmath>

#include "cli/commands/presets.hpp"
#include "core/functions/stateful_key.hpp"
#include "core/math/ring/primes.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::rlwe {
namespace {

Task in_units(const IntegerTask& task) {
  return {task.length, task.x_units, task.y_units};
}

double to_tenths(double value) {
  return std::round(10 * value) / 10;
}

void refuse_unknown_settings(const Json& params) {
  std::vector<std::string> known = IntegerTask::fields();
  known.insert(known.end(), lattice_fields().begin(), lattice_fields().end());
  refuse_unknown_fields(params, known);
}

// In a fixed order, whatever the file's was.
Json settings_to_json(const Settings& settings) {
  Json params = settings.task.facts();
  params.update(lattice_to_json(settings.parameters));
  return params;
}

Json checked_for_setup(Json params) {
  const auto finest = [&](const IntegerTask& task, functions::WeightBounds bounds) {
    return functions::finest_for_ring(parameters_from_json(in_units(task), params), bounds);
  };
  refuse_unknown_settings(params);
  params.update(IntegerTask::for_setup(params, finest).facts());
  const Settings settings = settings_from_json(params);
  require_secure_ring(settings.parameters);
  return settings_to_json(settings);
}

}  // namespace

Settings settings_from_json(const Json& params) {
  refuse_unknown_settings(params);
  const IntegerTask task = IntegerTask::from_json(params);
  return {task, parameters_from_json(in_units(task), params)};
}

void require_secure_ring(const Parameters& parameters) {
  const double bits = estimate_security(parameters).classical;
  if (bits >= least_security_bits) {
    return;
  }
  for (const std::string& name : preset_names("rlwe")) {
    const Parameters preset = settings_from_json(load_params("rlwe", name)).parameters;
    if (preset.degree == parameters.degree && preset.primes == parameters.primes) {
      return;
    }
  }
  throw bad_input("insecure: degree {} with a modulus of {:.1f} bits gives {:.0f} bits of security",
                  parameters.degree, ring::modulus_bits(parameters.primes), std::floor(bits))
      .with_hint("128 takes a larger degree or a smaller modulus");
}

Json choose_params(const Options& options) {
  if (IntegerTask::any_given(options) && !options.has("params")) {
    Json params = Json::object();
    IntegerTask::apply(options, params);
    return as_usage([&] {
      const auto task = IntegerTask::for_setup(params, [](const IntegerTask& coarse, auto bounds) {
        return functions::finest_for_rlwe(in_units(coarse), bounds);
      });
      try {
        return settings_to_json({task, derive_parameters(in_units(task))});
      } catch (const Error& error) {
        throw task.table ? error.with_hint("paillier takes wider tables") : error;
      }
    });
  }
  const std::string name = options.text("params").value_or("standard");
  Json params = load_params("rlwe", name);
  if (!IntegerTask::any_given(options)) {
    return at_place(name, [&] { return checked_for_setup(params); });
  }
  IntegerTask::apply(options, params);
  try {
    return checked_for_setup(params);
  } catch (const Error& error) {
    throw usage_error("--params {} does not fit these options: {}", name, error.what())
        .with_hint("leave it out, and fetool derives a set that does");
  }
}

void describe_lattice(const Parameters& parameters, Description& description) {
  const ring::CoreSvp security = estimate_security(parameters);
  description.facts.update({{"degree", parameters.degree},
                            {"modulus_bits", to_tenths(ring::modulus_bits(parameters.primes))},
                            {"security_bits", static_cast<int>(security.classical)},
                            {"quantum_security_bits", static_cast<int>(security.quantum)},
                            {"log2_failure_bound", failure_bits},
                            {"spare_bits", to_tenths(spare_bits(parameters))}});
  if (security.classical < least_security_bits) {
    description.warnings.push_back(fmt::format(
        "these parameters give only {} bits of security; use them to reproduce the paper, not to "
        "protect data",
        static_cast<int>(security.classical)));
  }
}

Description describe(const Setup& setup) {
  const auto [task, p] = settings_from_json(setup.params);
  Description description = task.describe();
  describe_lattice(p, description);
  const std::uint64_t key_size = 4 * p.length + function_secret_size(p);
  const Header ciphertext{"ciphertext", setup};
  description.sizes = {
      {"public_key", public_key_file_size({"public-key", setup}, p)},
      {"master_key", master_key_file_size({"master-key", setup, functions::with_blank_mark()}, p)},
      {"function_key", predict_file_size({"function-key", setup}, {{key_size}})},
      {"ciphertext_of_one_vector", predict_file_size(ciphertext, {{ciphertext_size(p, 1)}})},
      {"ciphertext_of_1000_vectors", predict_file_size(ciphertext, {{ciphertext_size(p, 1000)}})}};
  return description;
}

}  // namespace fetool::rlwe
