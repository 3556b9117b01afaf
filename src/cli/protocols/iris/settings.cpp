#include "cli/protocols/iris/settings.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/rlwe/settings.hpp"
#include "cli/protocols/login_options.hpp"
#include "core/protocols/iris/messages.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {
namespace {

// Two unrelated eyes differ in half their bits, and in somewhat fewer at the best of many shifts.
constexpr double lax_threshold = 0.42;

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
  static const OptionSpecs specs =
      OptionSpecs{{"layout", "NAME",
                   "iris codes: open-iris, daugman, iris-mpc, masek or ROWSxCOLUMNSxBITS"},
                  {"threshold", "NUMBER", "the score at which a match ends"},
                  {"shifts", "N", "rotations of an iris code to try, to each side"},
                  {"min-bits", "N", "a match needs more jointly valid bits than this"},
                  params_option} +
      login_options();
  return specs;
}

Json choose_params(const Options& options) {
  // The presets are the paper's, for its 2,048-bit codes.
  const Layout layout =
      find_layout(options.text("layout").value_or(options.has("params") ? "daugman" : "open-iris"));
  const auto bits = static_cast<std::int64_t>(layout.shape.bits());
  const auto threshold = options.real("threshold", 0, 1);
  if (!threshold && !layout.usual_threshold) {
    throw usage_error("the layout {} has no usual threshold, so --threshold is required",
                      layout.name);
  }
  if (threshold == 0) {
    throw usage_error("no distance is below a --threshold of 0");
  }
  const auto min_bits = options.integer("min-bits", 0, bits - 1)
                            .value_or(static_cast<std::int64_t>(default_min_bits(layout.shape)));
  if (min_bits >= bits) {
    throw usage_error("a code of {} bits can never have more than {} valid ones", bits, min_bits)
        .with_hint("lower --min-bits");
  }
  Json params{{"layout", layout.name},
              {"shifts", options.integer("shifts", 0, most_shifts(layout))
                             .value_or(static_cast<std::int64_t>(layout.usual_shifts.value_or(0)))},
              {"threshold", threshold ? *threshold : *layout.usual_threshold},
              {"min_bits", min_bits}};
  if (is_former_default(layout, min_bits)) {
    params["min_bits_chosen"] = true;
  }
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
  if (settings.threshold > lax_threshold) {
    description.warnings.push_back(fmt::format(
        "a threshold of {} lets in strangers, whose distances lie near 0.45", settings.threshold));
  }
  if (std::max(settings.min_bits, settings.full_bits) < default_min_bits(settings.layout.shape)) {
    description.warnings.push_back(fmt::format(
        "with --min-bits {}, a stranger who shows only a little of an iris can match by chance",
        settings.min_bits));
  }
  warn_of_lax_logins(settings.policy, description);
  return description;
}

}  // namespace fetool::iris
