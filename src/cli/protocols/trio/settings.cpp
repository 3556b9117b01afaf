#include "core/protocols/trio/settings.hpp"

#include "cli/protocols/sample_options.hpp"
#include "cli/protocols/trio/workflow.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/schemes/fss/sign_gate.hpp"
#include "core/schemes/trio/hit_table.hpp"

namespace fetool::trio {
namespace {

Error untestable(const SampleKind& kind) {
  const double threshold = kind.rule.threshold;
  if (kind.rule.is_cosine()) {
    const double margin = std::ceil(1e4 * tolerance_of(Encoding(kind), threshold)) / 1e4;
    return usage_error("a cosine threshold must lie between {:g} and {:g}", margin, 1 - margin)
        .with_hint(threshold > 0.5 ? "to find exact copies, use --metric euclidean"
                                   : "any lower, and a probe of zeros would match everyone");
  }
  if (threshold > 2 * kind.max_norm) {
    return usage_error("every distance is within twice --max-norm, and so within {}", threshold);
  }
  return usage_error("--max-norm {} is too large to resolve a distance of {}", kind.max_norm,
                     threshold)
      .with_hint("lower it; 15 times the threshold always works");
}

}  // namespace

Json choose_params(const Options& options) {
  Json params = choose_sample_params(options);
  const SampleKind kind = SampleSettings::from_json(params);
  if (kind.is_iris()) {
    require_testable(Json(params), params);
  } else if (!tests_for(kind)) {
    throw untestable(kind);
  }
  if (options.has("min-norm") && !kind.rule.is_euclidean()) {
    throw usage_error("--min-norm applies only to --metric euclidean");
  }
  if (const auto least = options.real("min-norm", 0, kind.max_norm)) {
    params["min_norm"] = *least;
  }
  return params;
}

Description describe(const Setup& setup) {
  const Settings settings(setup);
  const Encoding& encoding = settings.encoding;
  const SampleKind& kind = encoding.kind();
  Description description{setup.params};
  description.facts.erase("min_bits_chosen");
  if (kind.is_iris()) {
    warn_of_lax_eyes(kind.eye, description);
  } else if (!kind.rule.is_hamming()) {
    const double tolerance = tolerance_of(encoding, kind.rule.threshold);
    description.facts["tolerance"] = std::stod(fmt::format("{:.2g}", tolerance));
    if (kind.rule.is_euclidean() && tolerance > kind.rule.threshold / 50) {
      description.warnings.push_back(fmt::format(
          "rounding may move a distance by {:.2g}; a lower --max-norm makes that less", tolerance));
    }
  }
  if (kind.rule.is_euclidean() && setup.params.value("min_norm", 0.0) == 0) {
    description.notes.emplace_back(
        "a dishonest gate's short probe can be near most people; give --min-norm just under the "
        "embeddings' length, or if that is 1, use cosine");
  }
  // The other keys are of 256 bits, or on Curve25519.
  int security_bits = 128;
  std::size_t corrections = 0;
  const std::vector<Test> tests = tests_of(setup.params);
  for (const Test& test : tests) {
    const fss::SignGate gate(test.compared_bits);
    security_bits = std::min(security_bits, gate.security_bits());
    corrections += gate.correction_bytes();
  }
  description.facts.update(
      {{"probes_in_a_message", settings.most_probes()}, {"security_bits", security_bits}});
  constexpr std::size_t word = sizeof(std::uint32_t);
  description.sizes = {
      {"template", word * encoding.row_words()},
      {"probe", 2 * word * encoding.probe_words()},
      {"words_per_template", word * tests.size() * encoding.rotations()},
      {"corrections_per_template", corrections * encoding.rotations() / fss::batch_size}};
  return description;
}

}  // namespace fetool::trio
