#include "core/schemes/paillier_ipfe/secrets.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/random/gaussian.hpp"

namespace fetool::paillier_ipfe {
namespace {

enum Purpose : std::uint16_t { gaussian_part = 1, uniform_part, client_secrets, label_pads };

// Narrow Gaussians are added as digits in base 2^32. Each is 16 times wider than the base, so it
// smooths out the steps of the next, and the sum is a Gaussian of sigma 2^132 (Peikert, 2010).
constexpr std::size_t gaussian_digits = 4;
constexpr std::size_t digit_shift = 32;
constexpr double digit_sigma = 0x1p36;
constexpr std::size_t top_sigma_bits = 132;

}  // namespace

// Across one step of the top 132 bits the Gaussian is flat to one part in 2^128, so all the bits
// below them are simply uniform.
Limbs expand_secrets(const Parameters& parameters, const MasterKey& master, std::size_t client) {
  SecretBuffer<std::int64_t> digits(gaussian_digits * parameters.length);
  random::Stream gaussian_stream(master.seed, gaussian_part, client);
  random::Gaussian(digit_sigma).sample(gaussian_stream, digits);

  random::Stream uniform_stream(master.seed, uniform_part, client);
  const std::size_t low_bits = sigma_bits(parameters.modulus_bits) - top_sigma_bits;
  Limbs secrets(parameters.length * parameters.key_limbs());
  for (std::size_t j = 0; j < parameters.length; ++j) {
    const bigint::LimbSpan secret = bigint::element(secrets, j, parameters.key_limbs());
    bigint::fill_random(secret, low_bits, uniform_stream);
    const bigint::LimbSpan top = secret.subspan(low_bits / bigint::limb_bits);
    for (const std::int64_t digit : bigint::element(digits, j, gaussian_digits)) {
      mpn_lshift(top.data(), top.data(), static_cast<mp_size_t>(top.size()), digit_shift);
      bigint::add_signed(top, digit);
    }
  }
  return secrets;
}

Seed client_secret(const MasterKey& master, std::size_t client) {
  Seed secret;
  random::Stream(master.seed, client_secrets, client).fill(secret);
  return secret;
}

Limbs pads_for(const Parameters& parameters, const Seed& client_secret, std::string_view label) {
  Seed seed;
  crypto_generichash(seed.data(), seed.size(), bytes_of(label).data(), label.size(),
                     client_secret.data(), client_secret.size());
  random::Stream stream(seed, label_pads, 0);
  Limbs pads(parameters.length * pad_limbs(parameters));
  bigint::fill_random(pads, pads.size() * bigint::limb_bits, stream);
  return pads;
}

}  // namespace fetool::paillier_ipfe
