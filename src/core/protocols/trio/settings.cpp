#include "core/protocols/trio/settings.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/protocol/tuning.hpp"
#include "core/schemes/trio/session.hpp"

namespace fetool::trio {

std::size_t server_of(std::string_view role) {
  return std::ranges::find(server_roles, role) - server_roles.begin();
}

Settings::Settings(const Setup& setup) : encoding(SampleSettings::from_json(setup.params)) {
  refuse_unknown_fields(setup.params, {"layout", "shifts", "min_bits", "min_bits_chosen", "length",
                                       "metric", "max_norm", "threshold"});
}

std::size_t Settings::most_probes() const {
  constexpr std::size_t most_words = std::size_t{1} << 22;
  constexpr std::size_t most = 1024;
  return std::min(
      {most_words / encoding.probe_words(), Slicing::most_windows / encoding.rotations(), most});
}

std::vector<Test> tests_of(const Json& params) {
  auto tests = tests_for(SampleSettings::from_json(params));
  if (!tests) {
    throw bad_input("the threshold {} cannot be resolved", json_line(params.at("threshold")));
  }
  return std::move(*tests);
}

void require_testable(const Json& of_setup, Json& params) {
  SampleKind kind = SampleSettings::from_json(of_setup);
  const double threshold = params.at("threshold");
  if (kind.is_iris()) {
    retune_eyes(of_setup, params);
    // So that servers with one rule have the same parameters, however each came by them.
    params.erase("min_bits_chosen");
    if (iris::is_former_default(kind.layout, params.at("min_bits"))) {
      params["min_bits_chosen"] = true;
    }
    if (!tests_for(SampleSettings::from_json(params))) {
      throw usage_error("the threshold {} has too many digits for a code of {} bits", threshold,
                        kind.eye.shape.bits())
          .with_hint("three always fit");
    }
    return;
  }
  const ThresholdRange range{kind.rule.threshold, 0,
                             kind.rule.is_euclidean() ? 2 * kind.max_norm : 1,
                             kind.max_norm / 1000};
  require_resolvable(threshold, range, [&](double other) {
    kind.rule.threshold = other;
    return tests_for(kind).has_value();
  });
}

}  // namespace fetool::trio
