#include "cli/protocols/monchi/settings.hpp"

#include <cmath>

#include "cli/commands/presets.hpp"
#include "cli/protocols/ring_security.hpp"
#include "cli/protocols/sample_options.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/math/ring/packing.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/standard_table.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::monchi {
namespace {

// The width that sends the fewest ciphertexts, to the server and on to two holders, of those that
// leave at most 2% of a block unused.
std::size_t balanced_width(std::size_t degree, std::size_t length, std::uint64_t capacity) {
  std::size_t best = 1;
  std::uint64_t least_cost = UINT64_MAX;
  for (std::size_t width = 1; width <= std::min(length, degree); ++width) {
    const bgv::Layout layout(degree, length, width);
    const std::uint64_t cost = layout.parts + 2 * divide_up(capacity, layout.slots);
    if (cost < least_cost && 100 * layout.parts * degree <= 102 * layout.slots * length) {
      best = width;
      least_cost = cost;
    }
  }
  return best;
}

Encoding chosen_encoding(const Options& options) {
  const SampleSettings kind = SampleSettings::from_json(choose_embedding_params(options));
  if (kind.rule.is_hamming() && options.has("scale")) {
    throw usage_error("--scale does not apply to --metric hamming, which is exact");
  }
  const Encoding encoding{embedding::choose_quantiser(
      kind.rule, kind.length, kind.max_norm, options.real("scale", least_real, most_real))};
  if (const auto flaw = encoding.flaw()) {
    throw Error(*flaw);
  }
  return encoding;
}

Json encoding_facts(const Encoding& encoding, unsigned score_bits) {
  Json facts{{"length", encoding.length},
             {"metric", embedding::name_of(encoding.metric)},
             {"threshold", encoding.threshold}};
  if (encoding.is_euclidean()) {
    facts["max_norm"] = encoding.max_norm;
  }
  facts.update(
      {{"scale", encoding.scale},
       {"rounding", encoding.rounding == embedding::Rounding::nearest ? "nearest" : "dithered"},
       {"score_bits", score_bits}});
  return facts;
}

Json params_with_ring(const Encoding& encoding, std::int64_t capacity, std::string_view packing,
                      const std::string& name) {
  const Json preset = load_params("monchi", name);
  return at_place(name, [&] {
    refuse_unknown_fields(preset, {"degree", "primes"});
    const bgv::Parameters ring =
        ring_from_json(preset, std::max(least_plain_bits(encoding), encoding.roomy_score_bits()));
    const double modulus_bits = ring::modulus_bits(ring.primes);
    if (ring::estimate_gate_bits(ring.degree, modulus_bits) < ring::least_gate_bits) {
      throw insecure_ring(ring);
    }
    std::size_t width = packing == "matrix" ? encoding.encoded_length() : 1;
    if (packing == "auto") {
      width = balanced_width(ring.degree, encoding.encoded_length(), capacity);
    }
    Json params = encoding_facts(encoding, ring.plain_bits);
    params.update({{"capacity", capacity},
                   {"features_per_polynomial", width},
                   {"degree", ring.degree},
                   {"primes", ring.primes}});
    settings_from_json(params);
    return params;
  });
}

}  // namespace

OptionSpecs setup_options() {
  return embedding_options() +
         OptionSpecs{
             {"scale", "X", "multiply by this before rounding (default: 512 for cosine)"},
             {"capacity", "N", "the expected size of the gallery; not a limit (default: 1000)"},
             {"packing", "auto|matrix|integer", "auto, the default, suits the capacity"},
             params_option};
}

Json choose_params(const Options& options) {
  const Encoding encoding = chosen_encoding(options);
  const std::int64_t capacity = options.integer("capacity", 1, most_capacity).value_or(1000);
  const auto packing = options.choice("packing", {"auto", "matrix", "integer"}).value_or("auto");
  if (const auto name = options.text("params")) {
    return params_with_ring(encoding, capacity, packing, *name);
  }
  try {
    return params_with_ring(encoding, capacity, packing, "standard");
  } catch (const Error&) {
    // The scores are too wide for that modulus. This one holds the widest under every packing.
    return params_with_ring(encoding, capacity, packing, "high");
  }
}

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  const bgv::Layout layout = settings.layout();
  const double modulus_bits = ring::modulus_bits(settings.ring.primes);
  Description description{encoding_facts(settings.encoding, settings.ring.plain_bits)};
  description.facts.update({{"capacity", settings.capacity},
                            {"features_per_polynomial", layout.width},
                            {"templates_per_block", layout.slots},
                            {"degree", settings.ring.degree},
                            {"modulus_bits", std::round(10 * modulus_bits) / 10}});
  const int comparison_bits = fss::SignGate(settings.ring.plain_bits).security_bits();
  describe_ring_security(settings.ring.degree, modulus_bits, description, comparison_bits);
  description.facts.update(
      {{"comparison_security_bits", comparison_bits},
       {"log2_chance_of_a_unit_error", -static_cast<int>(spare_bits(settings))}});
  const Traffic traffic = traffic_of(settings, settings.capacity);
  description.sizes = {{"gallery", divide_up(settings.capacity, layout.slots) * traffic.probe},
                       {"probe", traffic.probe},
                       {"scores", traffic.scores},
                       {"one_time_keys_per_search", traffic.keys}};
  return description;
}

}  // namespace fetool::monchi
