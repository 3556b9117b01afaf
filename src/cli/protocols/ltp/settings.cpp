#include "cli/protocols/ltp/settings.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/paillier/modulus.hpp"
#include "cli/protocols/login_options.hpp"
#include "core/protocols/ltp/messages.hpp"

namespace fetool::ltp {
namespace {

constexpr double usual_threshold = 7800;
// The equal error rate lies here, on the Database of Faces.
constexpr double lax_threshold = 7000;

}  // namespace

const OptionSpecs& setup_options() {
  static const OptionSpecs specs =
      OptionSpecs{{"threshold", "NUMBER", "the score at which a match ends"}, params_option} +
      login_options() + OptionSpecs{hourly_limit_option};
  return specs;
}

Json choose_params(const Options& options) {
  const std::string name =
      options.text(params_option.name).value_or(std::string(paillier::default_preset));
  const Json preset = load_params("ltp", name);
  const std::size_t bits = at_place(name, [&] {
    refuse_unknown_fields(preset, {"modulus_bits"});
    return paillier::modulus_bits_of(preset);
  });
  Json params{{"modulus_bits", bits},
              {"threshold", options.real("threshold", 1, probe_size).value_or(usual_threshold)}};
  params.update(plan_logins(options));
  plan_hourly_limit(options, params);
  return params;
}

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  Description description{{{"threshold", settings.threshold},
                           {"max_queries", settings.hourly_limit},
                           {"values_per_ciphertext", settings.packing.slots()}}};
  paillier::describe_modulus(settings.packing.modulus_bits, description);
  description.sizes = predict_sizes(setup, settings.packing);
  if (settings.threshold < lax_threshold) {
    description.warnings.push_back(fmt::format(
        "a threshold of {} can let in one stranger in six, or more", settings.threshold));
  }
  if (settings.hourly_limit == 0) {
    description.warnings.emplace_back(
        "with no limit on queries, a device can read a reference through its scores; see "
        "--max-queries");
  }
  warn_of_lax_logins(settings.policy, description);
  return description;
}

}  // namespace fetool::ltp
