#include "core/schemes/ckks/encryption.hpp"

#include <algorithm>

#include "core/math/ring/primes.hpp"
#include "core/random/gaussian.hpp"
#include "core/random/ternary.hpp"

namespace fetool::ckks {
namespace {

// The streams of a seed. Those of stored seeds are part of the file formats.
enum StreamPurpose : std::uint16_t { ternary_stream, mask_stream, error_stream, seed_stream };

// The deviation of an error, as math/ring/README.md takes it.
constexpr double error_sigma = 3.2;

Coefficients plus_error(const Context& context, std::span<const std::int64_t> plain,
                        const Seed& randomness, std::uint64_t index) {
  static const random::Gaussian gaussian(error_sigma);
  Coefficients sum(context.degree());
  random::Stream stream(randomness, error_stream, index);
  gaussian.sample(stream, sum);
  for (std::size_t k = 0; k < plain.size(); ++k) {
    sum[k] += plain[k];
  }
  return sum;
}

// Garner's algorithm, with digits of either sign, so that a small value has no large terms.
SecretBuffer<double> lift_to_reals(const Context& context, SecretPolynomial residues) {
  const ring::Ring& ring = context.ring();
  const std::size_t limbs = residues.size() / ring.degree();
  for (std::size_t i = 0; i < limbs; ++i) {
    ring[i].inverse(ring.limb(residues, i));
  }
  SecretBuffer<double> reals(ring.degree(), 0);
  Coefficients digits(ring.degree());
  SecretPolynomial reduced(ring.degree());
  for (std::size_t i = 0; i < limbs; ++i) {
    const std::int64_t prime = ring[i].prime();
    const double weight = context.divisor(i, 0);
    for (std::size_t k = 0; k < ring.degree(); ++k) {
      const std::int64_t residue = residues[i * ring.degree() + k];
      digits[k] = residue - (prime & ((prime / 2 - residue) >> 63));
      reals[k] += static_cast<double>(digits[k]) * weight;
    }
    for (std::size_t j = i + 1; j < limbs; ++j) {
      const ring::Residues rest = ring.limb(residues, j);
      ring[j].reduce(reduced, digits);
      ring[j].subtract(rest, rest, reduced);
      ring[j].scale(rest, rest, ring[j].constant(ring::inverse_mod(prime, ring[j].prime())));
    }
  }
  return reals;
}

}  // namespace

Seed derive_seed(const Seed& seed, std::uint64_t index) {
  Seed derived;
  random::Stream(seed, seed_stream, index).fill(derived);
  return derived;
}

SecretKey::SecretKey(const Context& context, const Seed& seed) : prepared(context.ring().words()) {
  Coefficients coefficients(context.degree());
  random::Stream stream(seed, ternary_stream, 0);
  random::sample_ternary(stream, coefficients);
  context.ring().evaluate(prepared, coefficients);
  context.ring().prepare(prepared);
}

void expand_mask(const Context& context, Sample& sample) {
  const ring::Ring& ring = context.ring();
  sample.mask.resize(sample.body.size());
  for (std::size_t i = 0; i < sample.body.size() / ring.degree(); ++i) {
    expand_mask_limb(context, sample, i, ring.limb(sample.mask, i));
  }
}

void expand_mask_limb(const Context& context, const Sample& sample, std::size_t index,
                      ring::Residues out) {
  random::Stream(sample.seed, mask_stream, index)
      .fill_below(out, context.ring()[context.prime_of(index, sample.limbs)].prime());
}

Sample encrypt_sample(const Context& context, const SecretKey& key, std::size_t limbs,
                      bool extended, std::span<const std::int64_t> coefficients,
                      ring::ConstResidues evaluations, const Seed& randomness) {
  const ring::Ring& ring = context.ring();
  const std::size_t all_limbs = limbs + (extended ? context.special_limbs() : 0);
  Sample sample{limbs, derive_seed(randomness, 0), Polynomial(all_limbs * ring.degree())};
  expand_mask(context, sample);
  const Coefficients noisy = plus_error(context, coefficients, randomness, 0);
  SecretPolynomial pad(ring.degree());
  for (std::size_t i = 0; i < all_limbs; ++i) {
    const std::size_t prime = context.prime_of(i, limbs);
    const ring::Residues body = ring.limb(sample.body, i);
    ring[prime].reduce(body, noisy);
    ring[prime].forward(body);
    if (!evaluations.empty()) {
      ring[prime].add(body, body, ring.limb(evaluations, i));
    }
    ring[prime].multiply(pad, ring.limb(sample.mask, i), ring.limb(key.prepared, prime));
    ring[prime].subtract(body, body, pad);
  }
  return sample;
}

Sample make_public_key(const Context& context, const SecretKey& key, const Seed& randomness) {
  return encrypt_sample(context, key, context.top(), false, {}, {}, randomness);
}

Ciphertext encrypt(const Context& context, const Sample& public_key, std::span<const Slot> slots,
                   double scale, const Seed& randomness) {
  const ring::Ring& ring = context.ring();
  const SecretKey ephemeral(context, randomness);
  Ciphertext ciphertext{{}, public_key.limbs, scale};
  const auto add_part = [&](const Polynomial& key_part, std::span<const std::int64_t> plain) {
    const Coefficients noisy = plus_error(context, plain, randomness, ciphertext.parts.size());
    Polynomial& part = ciphertext.parts.emplace_back(key_part.size());
    for (std::size_t i = 0; i < ciphertext.limbs; ++i) {
      const ring::Residues limb = ring.limb(part, i);
      ring[i].reduce(limb, noisy);
      ring[i].forward(limb);
      ring[i].multiply(limb, ring.limb(key_part, i), ring.limb(ephemeral.prepared, i), limb);
    }
  };
  add_part(public_key.body, context.encoder().encode(slots, scale));
  add_part(public_key.mask, {});
  return ciphertext;
}

SecretPolynomial decrypt_raw(const Context& context, const SecretKey& key,
                             const Ciphertext& ciphertext) {
  const ring::Ring& ring = context.ring();
  SecretPolynomial plain(ciphertext.limbs * ring.degree(), 0);
  for (std::size_t part = ciphertext.parts.size(); part-- > 0;) {
    for (std::size_t i = 0; i < ciphertext.limbs; ++i) {
      ring[i].multiply(ring.limb(plain, i), ring.limb(plain, i), ring.limb(key.prepared, i),
                       ring.limb(ciphertext.parts[part], i));
    }
  }
  return plain;
}

Slots decrypt(const Context& context, const SecretKey& key, const Ciphertext& ciphertext) {
  return context.encoder().decode(lift_to_reals(context, decrypt_raw(context, key, ciphertext)),
                                  ciphertext.scale);
}

}  // namespace fetool::ckks
