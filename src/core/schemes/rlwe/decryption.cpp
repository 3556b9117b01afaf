#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/schemes/rlwe/encryption.hpp"

namespace fetool::rlwe {
namespace {

constexpr std::size_t columns_per_task = 2048;
constexpr std::size_t keys_per_round = 64;

// Columns `first` onwards of the sum of y_i ct_i, for one prime.
void weigh_entries(const Scheme& scheme, const Ciphertext& ciphertext, const FunctionKey& key,
                   std::size_t limb, std::size_t first, ring::Residues out) {
  SecretBuffer<std::int64_t> wide(round_up(key.weights.size(), kernels::lane_group), 0);
  std::ranges::copy(key.weights, wide.begin());
  SecretBuffer<std::uint32_t> weights(wide.size());
  scheme.ring[limb].reduce(weights, wide);
  // Lanes past the last vector take in the next row's entries, and are never decoded.
  kernels::active().combine_rows(out.data(), &ciphertext.entries(limb)[first], ciphertext.count,
                                 out.size(), weights.data(), key.weights.size(),
                                 scheme.ring[limb].modulus());
}

// Takes ct_0 sk_y from those sums, which leaves floor(q / K) <x, y> and noise.
void remove_mask(const Scheme& scheme, const Ciphertext& ciphertext, const FunctionKey& key,
                 ring::Residues sums) {
  const ring::Ring& ring = scheme.ring;
  const std::size_t width = sums.size() / ring.limbs();
  SecretBuffer<std::uint32_t> mask(ring.words());
  ring.evaluate(mask, key.secret);
  ring.prepare(mask);
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    const ring::Residues limb = ring.limb(mask, i);
    ring[i].multiply(limb, ring.limb(ciphertext.ct0, i), limb);
    ring[i].inverse(limb);
    const ring::Residues own_sums = sums.subspan(i * width, width);
    ring[i].subtract(own_sums, own_sums, limb.first(width));
  }
}

}  // namespace

SecretBuffer<std::int64_t> decrypt(const Scheme& scheme, const Ciphertext& ciphertext,
                                   std::span<const FunctionKey> keys) {
  const std::size_t limbs = scheme.ring.limbs();
  const std::size_t width = round_up(ciphertext.count, kernels::lane_group);
  const std::size_t tiles = divide_up(width, columns_per_task);
  SecretBuffer<std::int64_t> results(keys.size() * ciphertext.count);
  SecretBuffer<std::uint32_t> sums(std::min(keys.size(), keys_per_round) * limbs * width);
  const auto sums_of = [&](std::size_t key) {
    return std::span(sums).subspan(key * limbs * width, limbs * width);
  };
  for (std::size_t done = 0; done < keys.size(); done += keys_per_round) {
    const auto round = keys.subspan(done, std::min(keys_per_round, keys.size() - done));
    // Neighbouring tasks share a part of the ciphertext, which then stays in the cache.
    parallel_for(limbs * tiles * round.size(), [&](std::size_t task, std::size_t) {
      const std::size_t key = task % round.size();
      const std::size_t first = task / round.size() % tiles * columns_per_task;
      const std::size_t limb = task / round.size() / tiles;
      weigh_entries(
          scheme, ciphertext, round[key], limb, first,
          sums_of(key).subspan(limb * width + first, std::min(columns_per_task, width - first)));
    });
    parallel_for(round.size(), [&](std::size_t key, std::size_t) {
      remove_mask(scheme, ciphertext, round[key], sums_of(key));
      const auto out =
          std::span(results).subspan((done + key) * ciphertext.count, ciphertext.count);
      if (!scheme.decode(sums_of(key), out)) {
        throw bad_input("does not decrypt: it or the key has been altered");
      }
    });
  }
  return results;
}

}  // namespace fetool::rlwe
