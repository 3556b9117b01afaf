#include "core/protocol/sample_settings.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/protocol/tuning.hpp"

namespace fetool {
namespace iris {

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

}  // namespace iris

SampleSettings SampleSettings::from_json(const Json& params) {
  SampleSettings kind;
  if (!params.contains("layout")) {
    constexpr double least_real = 1e-12;
    constexpr double most_real = 1e12;
    kind.length = integer_field(params, "length", 1, embedding::most_length);
    if (params.contains("metric")) {
      kind.rule.metric = embedding::metric_called(text_field(params, "metric"));
    }
    if (kind.rule.is_euclidean()) {
      kind.rule.threshold = real_field(params, "threshold", least_real, most_real);
      kind.max_norm = real_field(params, "max_norm", least_real, most_real);
    } else {
      kind.rule.threshold = real_field(params, "threshold", kind.rule.is_cosine() ? -1 : 0, 1);
    }
    return kind;
  }
  try {
    kind.layout = iris::find_layout(text_field(params, "layout"));
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
  const auto min_bits = static_cast<std::size_t>(integer_field(params, "min_bits", 0, INT32_MAX));
  const bool asks_too_little =
      iris::is_former_default(kind.layout, min_bits) && !params.contains("min_bits_chosen");
  kind.eye = {
      kind.layout.shape,
      static_cast<std::size_t>(integer_field(params, "shifts", 0, iris::most_shifts(kind.layout))),
      min_bits, real_field(params, "threshold", 0, 1),
      asks_too_little ? iris::default_min_bits(kind.layout.shape) : 0};
  return kind;
}

void require_resolvable(double threshold, const embedding::Quantiser& own, unsigned score_bits) {
  ThresholdRange range{own.threshold, own.is_cosine() ? -1.0 : 0.0, 1, 0.001};
  if (own.is_euclidean()) {
    range.step = std::pow(10, std::floor(std::log10(own.threshold)) - 2);
    range.least = range.step;
    range.most = 2 * own.max_norm;
  }
  require_resolvable(threshold, range,
                     [&](double other) { return own.resolves(other, score_bits); });
}

void retune_eyes(const Json& of_setup, Json& params) {
  const iris::Rule own = SampleSettings::from_json(of_setup).eye;
  require_resolvable(params.at("threshold"), {own.threshold, 0, 1, 0.001},
                     [](double threshold) { return threshold > 0; });
  if (const std::size_t min_bits = params.at("min_bits"); min_bits >= own.shape.bits()) {
    throw usage_error("a code of {} bits can never have more than {} valid ones", own.shape.bits(),
                      min_bits);
  }
}

}  // namespace fetool
