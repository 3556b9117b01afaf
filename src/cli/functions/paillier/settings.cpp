#include "cli/functions/paillier/settings.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/clients.hpp"
#include "cli/functions/paillier/modulus.hpp"
#include "core/functions/stateful_key.hpp"

namespace fetool::paillier {
namespace {

// At this many, the keys of one setup take a quarter of a gigabyte.
constexpr std::size_t most_weights = 65536;

Json task_facts(const Settings& settings) {
  Json facts = settings.task.facts();
  if (settings.has_clients) {
    facts["clients"] = settings.parameters.clients;
  }
  return facts;
}

std::size_t client_count(const Json& params) {
  return params.contains("clients") ? integer_field(params, "clients", 1, most_clients) : 1;
}

void refuse_unknown_settings(const Json& params) {
  std::vector<std::string> known = IntegerTask::fields();
  known.insert(known.end(), {"clients", "modulus_bits"});
  refuse_unknown_fields(params, known);
}

}  // namespace

Settings settings_from_json(const Json& params) {
  refuse_unknown_settings(params);
  const IntegerTask task = IntegerTask::from_json(params);
  const std::size_t clients = client_count(params);
  if (clients * task.length > most_weights) {
    throw bad_input("a key would have {} weights, and paillier allows {}", clients * task.length,
                    most_weights)
        .with_hint("rlwe is made for long vectors");
  }
  return {task,
          params.contains("clients"),
          {modulus_bits_of(params), clients, task.length, task.x_units, task.y_units}};
}

Json choose_params(const Options& options) {
  const std::string name = options.text(params_option.name).value_or(std::string(default_preset));
  Json params = load_params("paillier", name);
  at_place(name, [&] {
    refuse_unknown_settings(params);
    modulus_bits_of(params);
  });
  if (const auto clients = options.integer(clients_option.name, 1, most_clients)) {
    params["clients"] = *clients;
  }
  IntegerTask::apply(options, params);
  const auto checked = [&] {
    const auto finest = [&](const IntegerTask& task, functions::WeightBounds bounds) {
      return functions::finest_for_paillier(client_count(params) * task.length, bounds);
    };
    params.update(IntegerTask::for_setup(params, finest).facts());
    return settings_from_json(params);
  };
  const Settings settings =
      IntegerTask::any_given(options) ? as_usage(checked) : at_place(name, checked);
  params = task_facts(settings);
  params["modulus_bits"] = settings.parameters.modulus_bits;
  return params;
}

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  const paillier_ipfe::Parameters& p = settings.parameters;
  Description description = settings.task.describe();
  description.facts = task_facts(settings);
  describe_modulus(p.modulus_bits, description);

  const auto size = [&](const char* kind, const Json& details, std::uint64_t limbs) {
    return predict_file_size({kind, setup, details}, {{sizeof(bigint::Limb) * limbs}});
  };
  constexpr std::size_t seed_limbs = sizeof(Seed) / sizeof(bigint::Limb);
  const std::size_t n = p.modulus_limbs();
  const Json client = settings.has_clients ? client_details(0) : Json::object();
  const Json round = settings.has_clients ? Json{{"label", "2026-Q4"}} : Json::object();
  Json both = client;
  both.update(round);
  Json& sizes = description.sizes;
  if (settings.has_clients) {
    sizes["client_key"] =
        size("client-key", functions::with_blank_mark(client), n + p.comb_limbs() + seed_limbs);
  } else {
    sizes["public_key"] = size("public-key", Json::object(), n + p.comb_limbs());
  }
  sizes["master_key"] = size("master-key", functions::with_blank_mark(), n + seed_limbs);
  sizes["function_key"] =
      size("function-key", round, n + p.weights() + p.clients * p.key_limbs() + n);
  sizes["ciphertext_of_one_vector"] = size("ciphertext", both, p.ciphertext_limbs());
  return description;
}

}  // namespace fetool::paillier
