#include "cli/protocols/sample_options.hpp"

#include "cli/input/metric.hpp"
#include "core/base/error.hpp"
#include "core/biometrics/quantiser.hpp"

namespace fetool {

const OptionSpecs& eye_options() {
  static const OptionSpecs specs{
      {"layout", "NAME", "iris codes: open-iris, daugman, iris-mpc, masek or ROWSxCOLUMNSxBITS"},
      {"threshold", "NUMBER", "the score at which a match ends"},
      {"shifts", "N", "rotations of an iris code to try, to each side"},
      {"min-bits", "N", "a match needs more jointly valid bits than this"}};
  return specs;
}

Json choose_eye_params(const Options& options, const std::string& default_layout) {
  const iris::Layout layout = iris::find_layout(options.text("layout").value_or(default_layout));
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
  return params;
}

void warn_of_lax_eyes(const iris::Rule& rule, Description& description) {
  // Two unrelated eyes differ in half their bits, and in somewhat fewer at the best of many shifts.
  constexpr double lax_threshold = 0.42;
  if (rule.threshold > lax_threshold) {
    description.warnings.push_back(fmt::format(
        "a threshold of {} lets in strangers, whose distances lie near 0.45", rule.threshold));
  }
  if (std::max(rule.min_bits, rule.full_bits) < default_min_bits(rule.shape)) {
    description.warnings.push_back(fmt::format(
        "with --min-bits {}, a stranger who shows only a little of an iris can match by chance",
        rule.min_bits));
  }
}

const OptionSpecs& embedding_options() {
  static const OptionSpecs specs{
      {"length", "N", "features in an embedding, or bits in a binary code; up to 4096"},
      {"threshold", "X", "the least cosine similarity, or the greatest distance, that matches"},
      {"metric", "cosine|euclidean|hamming",
       "how embeddings are compared (default: cosine); hamming is the share of bits that differ"},
      {"max-norm", "X", "for euclidean, the longest embedding (default: 4 x the threshold)"}};
  return specs;
}

Json choose_embedding_params(const Options& options) {
  options.require("length").require("threshold");
  const std::int64_t length = *options.integer("length", 1, embedding::most_length);
  const embedding::Rule rule{input::chosen_metric(options)};
  if (!rule.is_euclidean() && options.has("max-norm")) {
    throw usage_error("--max-norm applies only to --metric euclidean");
  }
  if (rule.is_hamming() && options.real("threshold", -1e12, 1e12) > 1) {
    throw usage_error("with --metric hamming, --threshold is the share of bits that may differ")
        .with_hint(fmt::format("divide a number of bits by {}", length));
  }
  const double threshold = rule.is_euclidean()
                               ? *options.real("threshold", 1e-6, 1e6)
                               : *options.real("threshold", rule.is_cosine() ? -1 : 0, 1);
  Json params{{"length", length}, {"metric", name_of(rule.metric)}, {"threshold", threshold}};
  if (rule.is_euclidean()) {
    params["max_norm"] =
        options.real("max-norm", 1e-6, 1e9).value_or(embedding::default_max_norm(threshold));
  }
  return params;
}

OptionSpecs sample_options() {
  OptionSpecs specs = embedding_options();
  add_unlisted(specs, eye_options());
  return specs;
}

Json choose_sample_params(const Options& options) {
  if (!options.has("length") && !options.has("layout")) {
    throw usage_error("--length is required for embeddings, or --layout for iris codes");
  }
  const bool is_iris = !options.has("length");
  for (const OptionSpec& other : is_iris ? embedding_options() : eye_options()) {
    if (other.name != "threshold" && options.has(other.name)) {
      throw usage_error("--{} does not go with --{}", other.name, is_iris ? "layout" : "length");
    }
  }
  return is_iris ? choose_eye_params(options) : choose_embedding_params(options);
}

}  // namespace fetool
