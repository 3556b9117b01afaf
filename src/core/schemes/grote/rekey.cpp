#include "core/schemes/grote/rekey.hpp"

#include "core/base/parallel.hpp"
#include "core/math/ring/centred_lift.hpp"

namespace fetool::grote {
namespace {

ckks::SecretPolynomial lift_to(const ring::Ring& ring, ring::ConstResidues evaluations,
                               std::size_t limbs) {
  const ring::CentredLift lift(ring, 0, evaluations);
  ckks::SecretPolynomial lifted(limbs * ring.degree());
  for (std::size_t i = 0; i < limbs; ++i) {
    lift.evaluate(ring.limb(lifted, i), ring[i]);
  }
  return lifted;
}

// One polynomial over the integers, whatever the number of limbs.
ckks::SecretPolynomial expand_pad(const ring::Ring& ring, const Seed& pad, std::size_t diagonal,
                                  std::size_t limbs) {
  ckks::SecretPolynomial uniform((padded_limbs - 1) * ring.degree());
  random::Stream stream(pad, 0, diagonal);
  for (std::size_t i = 0; i + 1 < padded_limbs; ++i) {
    stream.fill_below(ring.limb(uniform, i), ring[i].prime());
  }
  return lift_to(ring, uniform, limbs);
}

}  // namespace

std::vector<ckks::Ciphertext> pad_block(const Scheme& scheme, const Block& block, const Seed& pad) {
  const ckks::Context& context = scheme.context;
  const ring::Ring& ring = context.ring();
  ckks::Slots mask(scheme.layout.slots);
  for (std::size_t slot = 0; slot < mask.size(); ++slot) {
    const std::size_t position = slot % scheme.layout.stride;
    mask[slot] = position < block.live.size() && block.live[position] ? 1 : 0;
  }
  // A mask of 2^58 leaves nothing of a dead template that the rounding does not erase.
  constexpr std::size_t limbs = padded_limbs + 2;
  const double scale = input_scale * context.divisor(limbs, padded_limbs);
  std::vector<ckks::Ciphertext> padded(scheme.layout.diagonals);
  parallel_for(padded.size(), [&](std::size_t diagonal, std::size_t /*worker*/) {
    ckks::Ciphertext& masked = padded[diagonal];
    masked = ckks::multiply_plain(context, diagonal_of(scheme, block.words, diagonal), mask, limbs,
                                  scale);
    ckks::rescale(context, masked, padded_limbs);
    const ckks::SecretPolynomial offsets = expand_pad(ring, pad, diagonal, padded_limbs);
    for (std::size_t i = 0; i < padded_limbs; ++i) {
      const ring::Residues limb = ring.limb(masked.parts[0], i);
      ring[i].add(limb, limb, ring.limb(offsets, i));
    }
  });
  return padded;
}

std::vector<ckks::Sample> reencrypt_block(const Scheme& scheme, const ckks::SecretKey& old_key,
                                          const ckks::SecretKey& new_key,
                                          const std::vector<ckks::Ciphertext>& padded,
                                          const Seed& randomness) {
  const ckks::Context& context = scheme.context;
  std::vector<ckks::Sample> diagonals(padded.size());
  parallel_for(padded.size(), [&](std::size_t diagonal, std::size_t /*worker*/) {
    const ckks::SecretPolynomial plain = lift_to(
        context.ring(), ckks::decrypt_raw(context, old_key, padded[diagonal]), context.top());
    diagonals[diagonal] = ckks::encrypt_sample(context, new_key, context.top(), false, {}, plain,
                                               ckks::derive_seed(randomness, diagonal));
  });
  return diagonals;
}

void unpad_block(const Scheme& scheme, std::vector<ckks::Sample>& diagonals, const Seed& pad) {
  const ring::Ring& ring = scheme.context.ring();
  parallel_for(diagonals.size(), [&](std::size_t diagonal, std::size_t /*worker*/) {
    const ckks::SecretPolynomial offsets = expand_pad(ring, pad, diagonal, scheme.context.top());
    for (std::size_t i = 0; i < scheme.context.top(); ++i) {
      const ring::Residues limb = ring.limb(diagonals[diagonal].body, i);
      ring[i].subtract(limb, limb, ring.limb(offsets, i));
    }
  });
}

}  // namespace fetool::grote
