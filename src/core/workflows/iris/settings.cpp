#include "core/workflows/iris/settings.hpp"

#include "core/schemes/rlwe/serial.hpp"
#include "core/workflows/common/presets.hpp"
#include "core/workflows/iris/records.hpp"
#include "core/workflows/parties/login_server.hpp"
#include "core/workflows/rlwe/settings.hpp"

namespace fetool::iris {
namespace {

// Two unrelated eyes differ in half their bits, and in somewhat fewer at the best of many shifts.
constexpr double lax_threshold = 0.42;

// More would repeat a rotation, or not fit one ciphertext.
std::int64_t most_shifts(const Layout& layout) {
  return static_cast<std::int64_t>(std::min<std::size_t>(layout.shape.columns / 2, 1000));
}

// Releases up to 0.2.0 asked for an eighth of a long code by default, which is too little. Their
// sites hold people who show no more than that, so they keep it, under a stricter threshold.
bool is_former_default(const Layout& layout, std::size_t min_bits) {
  return min_bits == std::max<std::size_t>(layout.shape.bits() / 8, 512) &&
         min_bits < default_min_bits(layout.shape);
}

// Every entry of x and of y is -1, 0 or 1.
rlwe::Task task_for(const Layout& layout) {
  return {layout.shape.bits(), 1, 1};
}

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

Json plan(const Options& options) {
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

Settings settings_of(const Setup& setup) {
  const Json& params = setup.params;
  Layout layout;
  try {
    layout = find_layout(text_field(params, "layout"));
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
  const auto min_bits = static_cast<std::size_t>(integer_field(params, "min_bits", 0, INT32_MAX));
  const bool asks_too_little =
      is_former_default(layout, min_bits) && !params.contains("min_bits_chosen");
  return {setup.scheme == keyserver_scheme,
          layout,
          static_cast<std::size_t>(integer_field(params, "shifts", 0, most_shifts(layout))),
          real_field(params, "threshold", 0, 1),
          min_bits,
          login_policy_from_json(params),
          rlwe::parameters_from_json(task_for(layout), params),
          asks_too_little ? default_min_bits(layout.shape) : 0};
}

Protocol::Protocol(const Call& call)
    : Protocol(call.params([&](const Json&) { return settings_of(call.setup()); })) {}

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
