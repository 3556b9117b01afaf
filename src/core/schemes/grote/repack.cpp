#include "core/schemes/grote/repack.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/sums.hpp"
#include "core/schemes/grote/search.hpp"

namespace fetool::grote {
namespace {

// So no ciphertext, however it was made, can overflow the transforms.
static_assert(pad_limbs * ckks::level_bits <= ckks::WideEncoder::coefficient_bits);

// The numbers d0 + q0 (d1 + q1 d2), from a row of digits below each of the first three primes.
ckks::WideCoefficients from_digits(const ring::Ring& ring, ring::ConstResidues digits) {
  ckks::WideCoefficients numbers(ring.degree(), 0);
  for (std::size_t i = pad_limbs; i-- > 0;) {
    const ring::ConstResidues row = ring.limb(digits, i);
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      numbers[k] = numbers[k] * ring[i].prime() + row[k];
    }
  }
  return numbers;
}

// The top digit avoids its least and greatest value. That keeps a pad 2^53 or more from both ends
// of the modulus, so adding a plaintext never wraps around.
ckks::WideCoefficients draw_pad(const ring::Ring& ring, const Seed& pad, std::size_t diagonal) {
  ckks::SecretPolynomial digits(pad_limbs * ring.degree());
  random::Stream stream(pad, 0, diagonal);
  for (std::size_t i = 0; i < pad_limbs; ++i) {
    stream.fill_below(ring.limb(digits, i), ring[i].prime() - (i + 1 == pad_limbs ? 2 : 0));
  }
  for (std::uint32_t& top : ring.limb(digits, pad_limbs - 1)) {
    ++top;
  }
  return from_digits(ring, digits);
}

// The coefficients, from 0 up to the modulus, by Garner's algorithm.
ckks::WideCoefficients lift_padded(const ring::Ring& ring, ckks::SecretPolynomial evaluations) {
  for (std::size_t i = 0; i < pad_limbs; ++i) {
    const ring::Residues digit = ring.limb(evaluations, i);
    ring[i].inverse(digit);
    for (std::size_t lower = 0; lower < i; ++lower) {
      const std::uint32_t inverse = ring::inverse_mod(ring[lower].prime(), ring[i].prime());
      ring::SumOfMultiples quotient;
      quotient.add(digit, inverse);
      quotient.add(ring.limb(evaluations, lower), ring[i].prime() - inverse);
      quotient.write(digit, ring[i]);
    }
  }
  return from_digits(ring, evaluations);
}

// For coefficients below 2^117 in size, whose two halves PrimeRing::reduce can take.
ckks::SecretPolynomial evaluate_wide(const ring::Ring& ring,
                                     const ckks::WideCoefficients& coefficients,
                                     std::size_t limbs) {
  constexpr unsigned low_bits = 56;
  constexpr std::int64_t base = std::int64_t{1} << low_bits;
  ckks::Coefficients low(ring.degree());
  ckks::Coefficients high(ring.degree());
  for (std::size_t k = 0; k < ring.degree(); ++k) {
    low[k] = static_cast<std::int64_t>(coefficients[k] & (base - 1));
    high[k] = static_cast<std::int64_t>(coefficients[k] >> low_bits);
  }
  ckks::SecretPolynomial evaluations(limbs * ring.degree());
  ckks::SecretPolynomial upper(ring.degree());
  for (std::size_t i = 0; i < limbs; ++i) {
    const ring::Residues limb = ring.limb(evaluations, i);
    ring[i].reduce(limb, low);
    ring[i].reduce(upper, high);
    ring[i].scale(limb, upper, ring[i].constant(base), limb);
    ring[i].forward(limb);
  }
  return evaluations;
}

}  // namespace

std::vector<ckks::Ciphertext> pad_block(const Scheme& scheme, ring::ConstResidues block,
                                        const Seed& pad) {
  if (block.size() != scheme.block_words()) {
    throw std::length_error("padding takes a whole block");
  }
  const ring::Ring& ring = scheme.context.ring();
  std::vector<ckks::Ciphertext> padded(scheme.layout.diagonals, {{}, pad_limbs, input_scale});
  parallel_for(padded.size(), [&](std::size_t diagonal, std::size_t /*worker*/) {
    std::vector<ckks::Polynomial>& parts = padded[diagonal].parts;
    for (const ring::ConstResidues part : diagonal_of(scheme, block, diagonal).parts) {
      const ring::ConstResidues kept = part.first(pad_limbs * ring.degree());
      parts.emplace_back(kept.begin(), kept.end());
    }
    const auto added = evaluate_wide(ring, draw_pad(ring, pad, diagonal), pad_limbs);
    for (std::size_t i = 0; i < pad_limbs; ++i) {
      ring[i].add(ring.limb(parts[0], i), ring.limb(parts[0], i), ring.limb(added, i));
    }
  });
  return padded;
}

Reencryptor::Reencryptor(const Scheme& scheme, const ckks::SecretKey& old_key,
                         const ckks::SecretKey& new_key, const Seed& randomness)
    : scheme_(scheme),
      old_key_(old_key),
      new_key_(new_key),
      randomness_(randomness),
      closer_(scheme.layout) {}

std::vector<NewBlock> Reencryptor::absorb(const std::vector<ckks::Ciphertext>& padded,
                                          std::span<const std::uint32_t> live) {
  if (padded.size() != scheme_.layout.diagonals ||
      !std::ranges::all_of(padded, [](const auto& one) { return one.limbs == pad_limbs; })) {
    throw std::length_error("re-encryption takes a whole padded block");
  }
  const ckks::Context& context = scheme_.context;
  closer_.add(live, [&](std::size_t diagonal) {
    return lift_padded(context.ring(), ckks::decrypt_raw(context, old_key_, padded[diagonal]));
  });
  return encrypt_if(closer_.has_full_block());
}

std::vector<NewBlock> Reencryptor::finish() {
  return encrypt_if(closer_.waiting() > 0);
}

std::vector<NewBlock> Reencryptor::encrypt_if(bool ready) {
  std::vector<NewBlock> blocks;
  if (ready) {
    const ckks::Context& context = scheme_.context;
    const Seed randomness = ckks::derive_seed(randomness_, blocks_made_++);
    NewBlock& block = blocks.emplace_back(scheme_.layout.diagonals);
    closer_.take([&](std::size_t diagonal, const ckks::WideCoefficients& plain) {
      block[diagonal] = ckks::encrypt_sample(context, new_key_, context.top(), false, {},
                                             evaluate_wide(context.ring(), plain, context.top()),
                                             ckks::derive_seed(randomness, diagonal));
    });
  }
  return blocks;
}

PadRemover::PadRemover(const Scheme& scheme, std::size_t old_blocks, OldBlockAt old_block_at)
    : scheme_(scheme),
      old_blocks_(old_blocks),
      old_block_at_(std::move(old_block_at)),
      closer_(scheme.layout) {}

bool PadRemover::expects_block() {
  for (; next_old_ < old_blocks_ && !closer_.has_full_block(); ++next_old_) {
    const OldBlock old = old_block_at_(next_old_);
    closer_.add(old.live, [&](std::size_t diagonal) {
      return draw_pad(scheme_.context.ring(), old.pad, diagonal);
    });
  }
  return closer_.waiting() > 0;
}

std::size_t PadRemover::unpad(NewBlock& block) {
  if (block.size() != scheme_.layout.diagonals ||
      !std::ranges::all_of(block, [&](const ckks::Sample& sample) {
        return sample.body.size() == scheme_.part_words();
      })) {
    throw std::length_error("a pad comes off a whole block");
  }
  if (!expects_block()) {
    throw bad_input("there are more new blocks than the live templates fill");
  }
  const ring::Ring& ring = scheme_.context.ring();
  return closer_.take([&](std::size_t diagonal, const ckks::WideCoefficients& pad) {
    const auto moved = evaluate_wide(ring, pad, scheme_.context.top());
    for (std::size_t i = 0; i < scheme_.context.top(); ++i) {
      const ring::Residues body = ring.limb(block[diagonal].body, i);
      ring[i].subtract(body, body, ring.limb(moved, i));
    }
  });
}

}  // namespace fetool::grote
