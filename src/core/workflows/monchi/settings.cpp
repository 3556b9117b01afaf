#include "core/workflows/monchi/settings.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/math/ring/packing.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/standard_table.hpp"
#include "core/schemes/fss/sign_gate.hpp"
#include "core/workflows/common/presets.hpp"
#include "core/workflows/common/ring_security.hpp"

namespace fetool::monchi {
namespace {

constexpr std::int64_t most_length = embedding::most_length;
constexpr std::int64_t most_capacity = 1'000'000'000;
constexpr double least_real = 1e-12;
constexpr double most_real = 1e12;
// The noise's deviation stays this many bits below q. A score is then off by one with probability
// below 2^-16, and to be off by more the noise would have to reach 2^15 deviations.
constexpr double least_spare_bits = 16;

double spare_bits(const Settings& settings) {
  return ring::modulus_bits(settings.ring.primes) -
         bgv::score_noise_bits(settings.ring, settings.layout());
}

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
  options.require("length").require("threshold");
  const auto length = static_cast<std::size_t>(*options.integer("length", 1, most_length));
  embedding::Rule rule{embedding::chosen_metric(options)};
  if (rule.is_cosine() && options.has("max-norm")) {
    throw usage_error("--max-norm applies only to --metric euclidean");
  }
  rule.threshold =
      rule.is_cosine() ? *options.real("threshold", -1, 1) : *options.real("threshold", 1e-6, 1e6);
  const Encoding encoding{
      embedding::choose_quantiser(rule, length, options.real("max-norm", 1e-6, 1e9),
                                  options.real("scale", least_real, most_real))};
  if (const auto flaw = encoding.flaw()) {
    throw Error(*flaw);
  }
  return encoding;
}

unsigned least_plain_bits(const Encoding& encoding) {
  return std::max(encoding.score_bits(), fss::SignGate::least_bits);
}

Error insecure_ring(const bgv::Parameters& ring) {
  return bad_input("insecure: degree {} does not give 128 bits with a modulus of {:.1f} bits",
                   ring.degree, ring::modulus_bits(ring.primes));
}

// The Standard's table is the floor for a stored ring. A new one must pass the estimate too.
bgv::Parameters ring_from_json(const Json& params, unsigned score_bits) {
  const bgv::Parameters ring{static_cast<std::size_t>(integer_field(params, "degree", 1, 1 << 20)),
                             words_field(params, "primes"), score_bits};
  bgv::check_parameters(ring);
  if (ring::standard_security_bits(ring.degree, ring::modulus_bits(ring.primes)) == 0) {
    throw insecure_ring(ring);
  }
  return ring;
}

Json encoding_facts(const Encoding& encoding) {
  Json facts{{"length", encoding.length},
             {"metric", embedding::name_of(encoding.metric)},
             {"threshold", encoding.threshold}};
  if (!encoding.is_cosine()) {
    facts["max_norm"] = encoding.max_norm;
  }
  facts.update(
      {{"scale", encoding.scale},
       {"rounding", encoding.rounding == embedding::Rounding::nearest ? "nearest" : "dithered"},
       {"score_bits", least_plain_bits(encoding)}});
  return facts;
}

std::uint64_t packed_limbs_size(const Settings& settings, std::size_t count) {
  std::uint64_t size = 0;
  for (const std::uint32_t prime : settings.ring.primes) {
    size += ring::packed_size(count, prime);
  }
  return size;
}

Json params_with_ring(const Encoding& encoding, std::int64_t capacity, std::string_view packing,
                      const std::string& name) {
  const Json preset = load_params("monchi", name);
  return at_place(name, [&] {
    refuse_unknown_fields(preset, {"degree", "primes"});
    const bgv::Parameters ring = ring_from_json(preset, least_plain_bits(encoding));
    const double modulus_bits = ring::modulus_bits(ring.primes);
    if (ring::estimate_gate_bits(ring.degree, modulus_bits) < ring::least_gate_bits) {
      throw insecure_ring(ring);
    }
    std::size_t width = packing == "matrix" ? encoding.encoded_length() : 1;
    if (packing == "auto") {
      width = balanced_width(ring.degree, encoding.encoded_length(), capacity);
    }
    Json params = encoding_facts(encoding);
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
  return {{"length", "N", "features in an embedding, up to 2048"},
          {"threshold", "X", "the least cosine similarity, or the greatest distance, that matches"},
          {"metric", "cosine|euclidean", "how embeddings are compared (default: cosine)"},
          {"max-norm", "X", "for euclidean, the longest embedding (default: 4 x the threshold)"},
          {"scale", "X", "multiply by this before rounding (default: 512 for cosine)"},
          {"capacity", "N", "the expected size of the gallery; not a limit (default: 1000)"},
          {"packing", "auto|matrix|integer", "auto, the default, suits the capacity"},
          params_option};
}

Json plan(const Options& options) {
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

Settings settings_from_json(const Json& params) {
  refuse_unknown_fields(
      params, {"length", "metric", "threshold", "max_norm", "scale", "rounding", "score_bits",
               "capacity", "features_per_polynomial", "degree", "primes"});
  const std::string metric = text_field(params, "metric");
  if (metric != "cosine" && metric != "euclidean") {
    throw bad_input("there is no metric called {}", in_quotes(metric));
  }
  const bool cosine = metric == "cosine";
  const std::string rounding =
      params.contains("rounding") ? text_field(params, "rounding") : "nearest";
  if (rounding != "nearest" && rounding != "dithered") {
    throw bad_input("there is no rounding called {}", in_quotes(rounding));
  }
  const Encoding encoding{
      {{cosine ? embedding::Metric::cosine : embedding::Metric::euclidean,
        real_field(params, "threshold", cosine ? -1 : least_real, cosine ? 1 : most_real)},
       static_cast<std::size_t>(integer_field(params, "length", 1, most_length)),
       cosine ? 1 : real_field(params, "max_norm", least_real, most_real),
       real_field(params, "scale", least_real, most_real),
       rounding == "nearest" ? embedding::Rounding::nearest : embedding::Rounding::dithered}};
  const auto bits = static_cast<unsigned>(
      integer_field(params, "score_bits", least_plain_bits(encoding), embedding::most_score_bits));
  Settings settings{encoding,
                    static_cast<std::uint64_t>(integer_field(params, "capacity", 1, most_capacity)),
                    static_cast<std::size_t>(
                        integer_field(params, "features_per_polynomial", 1, most_length + 2)),
                    ring_from_json(params, bits)};
  if (spare_bits(settings) < least_spare_bits) {
    throw bad_input("the modulus is {:.1f} bits too small for the noise in scores of {} bits",
                    least_spare_bits - spare_bits(settings), bits);
  }
  return settings;
}

Traffic traffic_of(const Settings& settings, std::uint64_t templates) {
  const bgv::Layout layout = settings.layout();
  const fss::SignGate gate(settings.ring.plain_bits);
  const std::uint64_t ciphertext = 2 * packed_limbs_size(settings, settings.ring.degree);
  const std::uint64_t blocks = divide_up(templates, layout.slots);
  return {.probe = layout.parts * ciphertext,
          .scores = blocks * (ciphertext + divide_up(layout.slots, 8)) +
                    templates / layout.slots * packed_limbs_size(settings, layout.slots) +
                    packed_limbs_size(settings, templates % layout.slots),
          .masked = ring::packed_size(templates, gate.value_mask()),
          .answers = ring::packed_size(templates, 1),
          .keys = divide_up(templates, fss::batch_size) * gate.correction_bytes()};
}

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  const bgv::Layout layout = settings.layout();
  const double modulus_bits = ring::modulus_bits(settings.ring.primes);
  Description description{encoding_facts(settings.encoding)};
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
