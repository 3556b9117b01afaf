#include "cli/protocols/iris/settings.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/rlwe/settings.hpp"
#include "cli/protocols/login_options.hpp"
#include "cli/protocols/sample_options.hpp"
#include "core/protocols/iris/messages.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {
namespace {

rlwe::Parameters plan_lattice(const Options& options, const Layout& layout) {
  const auto name = options.text("params");
  if (!name) {
    return rlwe::derive_parameters(task_for(layout));
  }
  const Json params = load_params("rlwe", *name);
  at_place(*name, [&] { rlwe::require_secure_ring(rlwe::settings_from_json(params).parameters); });
  try {
    return rlwe::parameters_from_json(task_for(layout), params);
  } catch (const Error& error) {
    throw usage_error("--params {} does not fit a code of {} bits: {}", *name, layout.shape.bits(),
                      error.what())
        .with_hint("leave it out, and fetool derives a set that does");
  }
}

}  // namespace

const OptionSpecs& setup_options() {
  static const OptionSpecs specs = eye_options() + OptionSpecs{params_option} + login_options();
  return specs;
}

Json choose_params(const Options& options) {
  // The presets are the paper's, for its 2,048-bit codes.
  Json params = choose_eye_params(options, options.has("params") ? "daugman" : "open-iris");
  const Layout layout = SampleSettings::from_json(params).layout;
  params.update(plan_logins(options));
  params.update(rlwe::lattice_to_json(plan_lattice(options, layout)));
  return params;
}

Description describe(const Setup& setup) {
  const Settings settings = settings_of(setup);
  Description description{{{"bits", settings.bits()},
                           {"shifts", settings.shifts},
                           {"threshold", settings.threshold},
                           {"min_bits", settings.min_bits}}};
  rlwe::describe_lattice(settings.parameters, description);
  description.sizes = predict_sizes(setup, settings);
  warn_of_lax_eyes(SampleSettings::from_json(setup.params).eye, description);
  warn_of_lax_logins(settings.policy, description);
  return description;
}

}  // namespace fetool::iris
