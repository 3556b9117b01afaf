#include "cli/protocols/shade/settings.hpp"

#include "cli/protocols/login_options.hpp"
#include "cli/protocols/sample_options.hpp"
#include "core/protocols/shade/messages.hpp"

namespace fetool::shade {

OptionSpecs setup_options() {
  return sample_options() +
         OptionSpecs{{"scale", "X", "multiply by this before rounding (default: 512 for cosine)"}} +
         login_options() + OptionSpecs{hourly_limit_option};
}

Json choose_params(const Options& options) {
  // As in `iris`, so that a script which moves from there need change no option.
  Options given = options;
  if (!options.has("length") && !options.has("layout") && !options.has("metric")) {
    given.set("layout", "open-iris");
  }
  Json params = choose_sample_params(given);
  if (SampleSettings::from_json(params).is_averaged()) {
    if (const auto scale = options.real("scale", least_scale, most_scale)) {
      params["scale"] = *scale;
    }
    const embedding::Quantiser quantiser = quantiser_of(params);
    if (const auto flaw = quantiser.flaw()) {
      throw Error(*flaw);
    }
    params["scale"] = quantiser.scale;
  } else if (options.has("scale")) {
    throw usage_error("--scale does not apply to codes of bits, whose scores are exact");
  }
  params.update(plan_logins(options));
  plan_hourly_limit(options, params);
  try {
    const Scheme checked(Setup{"shade", {}, params});
  } catch (const Error& error) {
    throw usage_error("{}", error.what())
        .with_hint(params.contains("layout") ? "lower --shifts" : "lower --scale or --max-norm");
  }
  return params;
}

Description describe(const Setup& setup) {
  const Scheme scheme(setup);
  Description description;
  for (const char* name : {"shifts", "length", "metric", "threshold", "min_bits", "max_norm",
                           "scale", "max_queries"}) {
    if (setup.params.contains(name)) {
      description.facts[name] = setup.params[name];
    }
  }
  if (scheme.kind.is_iris()) {
    description.facts["bits"] = scheme.kind.eye.shape.bits();
    warn_of_lax_eyes(scheme.kind.eye, description);
  }
  description.facts["security_bits"] = ot::base_count;
  description.sizes = predict_sizes(setup, scheme.table());
  if (login::hourly_limit_of(setup.params) == 0) {
    description.warnings.emplace_back(
        "with no limit on logins, whoever can pass can work toward the enrolled template; see "
        "--max-queries");
  }
  warn_of_lax_logins(login::policy_from_json(setup.params), description);
  return description;
}

}  // namespace fetool::shade
