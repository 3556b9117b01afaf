#include "core/protocols/monchi/settings.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/math/ring/packing.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/standard_table.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::monchi {
namespace {

// The noise's deviation stays this many bits below q. A score is then off by one with probability
// below 2^-16, and to be off by more the noise would have to reach 2^15 deviations.
constexpr double least_spare_bits = 16;

std::uint64_t packed_limbs_size(const Settings& settings, std::size_t count) {
  std::uint64_t size = 0;
  for (const std::uint32_t prime : settings.ring.primes) {
    size += ring::packed_size(count, prime);
  }
  return size;
}

}  // namespace

double spare_bits(const Settings& settings) {
  return ring::modulus_bits(settings.ring.primes) -
         bgv::score_noise_bits(settings.ring, settings.layout());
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

Settings settings_from_json(const Json& params) {
  refuse_unknown_fields(
      params, {"length", "metric", "threshold", "max_norm", "scale", "rounding", "score_bits",
               "capacity", "features_per_polynomial", "degree", "primes"});
  text_field(params, "metric");
  const SampleSettings kind = SampleSettings::from_json(params);
  const std::string rounding =
      params.contains("rounding") ? text_field(params, "rounding") : "nearest";
  if (rounding != "nearest" && rounding != "dithered") {
    throw bad_input("there is no rounding called {}", in_quotes(rounding));
  }
  const Encoding encoding{
      {kind.rule, kind.length, kind.max_norm, real_field(params, "scale", least_real, most_real),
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

void retune(const Json& of_setup, Json& params) {
  const Settings settings = settings_from_json(of_setup);
  require_resolvable(params.at("threshold"), settings.encoding, settings.ring.plain_bits);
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

}  // namespace fetool::monchi
