#include "core/protocols/iris/scheme.hpp"

#include <cstdlib>

#include "core/base/error.hpp"
#include "core/random/system.hpp"

namespace fetool::iris {
namespace {

// Streams of a token's seed; part of its format.
enum TokenPurpose : std::uint16_t {
  for_code_pad = 1,
  for_mask_pad = 2,
  for_master_seed = 4,  // 3 is the token's own.
};

// The low bit of each byte of the stream is one bit of the pad.
SecretBytes with_pad(ByteView bits, const login::Token& token, TokenPurpose pad) {
  SecretBytes padded(bits.size());
  random::Stream(token.seed, pad, 0).fill(padded);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    padded[i] = (padded[i] ^ bits[i]) & 1;
  }
  return padded;
}

SecretBuffer<std::int32_t> as_signs(ByteView bits) {
  SecretBuffer<std::int32_t> signs(bits.size());
  for (std::size_t i = 0; i < bits.size(); ++i) {
    signs[i] = 1 - 2 * bits[i];
  }
  return signs;
}

SecretBuffer<std::int64_t> function_secret_for(const Scheme& scheme, const rlwe::MasterKey& master,
                                               ByteView padded_code) {
  auto keys = rlwe::derive_function_keys(scheme.lattice, master, as_signs(padded_code));
  return std::move(keys.front().secret);
}

rlwe::KeyPair keys_of(const Scheme& scheme, const login::Token& token) {
  return rlwe::keys_on_demand(
      scheme.lattice, token.seed_for(for_master_seed),
      token.expands_by_aes ? random::Expansion::aes : random::Expansion::chacha);
}

}  // namespace

Record make_record(const Scheme& scheme, const login::Token& token, const Template& eye) {
  Record record{with_pad(eye.code, token, for_code_pad), with_pad(eye.mask, token, for_mask_pad),
                token.signing_key().verifying_key()};
  if (!scheme.has_keyserver) {
    record.function_secret =
        function_secret_for(scheme, keys_of(scheme, token).master_key, record.padded_code);
  }
  return record;
}

AttemptKeys make_attempt_keys(const Scheme& scheme, ByteView padded_code) {
  const rlwe::KeyPair keys = rlwe::generate_keys(scheme.lattice, random::fresh_seed());
  return {keys.public_key, function_secret_for(scheme, keys.master_key, padded_code)};
}

Counts count_bits(const Scheme& scheme, const login::Token& token, ByteView padded_mask,
                  const rlwe::PublicKey* attempt_key, const Template& live) {
  const std::size_t bits = scheme.bits();
  const SecretBytes enrolled_mask = with_pad(padded_mask, token, for_mask_pad);
  SecretBuffer<std::int32_t> vectors(scheme.rotations() * bits);
  SecretBuffer<std::uint32_t> overlaps(scheme.rotations(), 0);
  for (std::size_t j = 0; j < scheme.rotations(); ++j) {
    // The pad is tied to the enrolled positions, so it goes on after the rotation.
    const Template turned =
        rotate(live, scheme.layout.shape, static_cast<std::int64_t>(j - scheme.shifts));
    const auto signs = as_signs(with_pad(turned.code, token, for_code_pad));
    for (std::size_t i = 0; i < bits; ++i) {
      const int valid = enrolled_mask[i] & turned.mask[i];
      vectors[j * bits + i] = signs[i] * valid;  // (-1)^R times M M'
      overlaps[j] += valid;
    }
  }
  const rlwe::PublicKey key =
      attempt_key != nullptr ? *attempt_key : keys_of(scheme, token).public_key;
  return {std::move(overlaps), rlwe::encrypt(scheme.lattice, key, vectors, random::fresh_seed())};
}

std::vector<Comparison> compare(const Scheme& scheme, const Record& record, const Counts& counts) {
  const std::array key{rlwe::FunctionKey{as_signs(record.padded_code), record.function_secret}};
  const auto products = rlwe::decrypt(scheme.lattice, *counts.ciphertext, key);
  std::vector<Comparison> comparisons;
  for (std::size_t j = 0; j < products.size(); ++j) {
    // d_1 is agreeing bits less differing bits, and d_2 is their sum.
    const std::int64_t d1 = products[j];
    const std::int64_t d2 = counts.overlaps[j];
    if (counts.overlaps[j] > scheme.bits() || std::abs(d1) > d2 || (d2 - d1) % 2 != 0) {
      throw bad_input("holds counts that no iris code could give");
    }
    comparisons.push_back({static_cast<std::uint64_t>(d2 - d1) / 2, counts.overlaps[j]});
  }
  return comparisons;
}

}  // namespace fetool::iris
