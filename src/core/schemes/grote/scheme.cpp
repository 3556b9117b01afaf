#include "core/schemes/grote/scheme.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/parallel.hpp"

namespace fetool::grote {
namespace {

ckks::Slot feature_pair(std::span<const double> vector, std::size_t pair) {
  const auto feature = [&](std::size_t i) { return i < vector.size() ? vector[i] : 0; };
  return {feature(2 * pair), feature(2 * pair + 1)};
}

}  // namespace

std::size_t pooling_limbs(const Parameters& parameters) {
  return 1 + (parameters.pooling == Pooling::exact ? 1 : derive_comparison(parameters).primes());
}

std::map<std::size_t, std::size_t> needed_keys(const Parameters& parameters) {
  const Layout layout(parameters);
  const std::size_t top = parameters.ckks.chain.size();
  std::map<std::size_t, std::size_t> limbs{{ckks::relinearisation, top},
                                           {ckks::conjugation(parameters.ckks), top - 1}};
  for (std::size_t steps = 1; steps < layout.slots; steps *= 2) {
    limbs[ckks::rotation(parameters.ckks, steps)] =
        steps < layout.stride ? pooling_limbs(parameters) : top - 1;
  }
  for (std::size_t steps = 1; steps < layout.diagonals; ++steps) {
    limbs[ckks::rotation(parameters.ckks, steps)] = top;
  }
  return limbs;
}

ckks::SwitchingKeys make_search_keys(const Scheme& scheme, const ckks::SecretKey& key,
                                     const Seed& randomness) {
  ckks::SwitchingKeys keys;
  std::vector<std::pair<std::size_t, std::size_t>> wanted;
  for (const auto& [name, limbs] : needed_keys(scheme.parameters)) {
    wanted.emplace_back(name, limbs);
    keys[name] = {};
  }
  parallel_for(wanted.size(), [&](std::size_t index, std::size_t /*worker*/) {
    const auto [name, limbs] = wanted[index];
    keys.at(name) = ckks::make_switching_key(scheme.context, key, name, limbs,
                                             ckks::derive_seed(randomness, name));
  });
  return keys;
}

// Conjugated, so that the real part of a product is the inner product of the two pairs.
ckks::Ciphertext encrypt_probe(const Scheme& scheme, const ckks::Sample& public_key,
                               std::span<const double> probe, const Seed& randomness) {
  ckks::Slots slots(scheme.layout.slots);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    slots[slot] = std::conj(feature_pair(probe, scheme.layout.pair_at(slot)));
  }
  return ckks::encrypt(scheme.context, public_key, slots, input_scale, randomness);
}

std::vector<ckks::Sample> encrypt_templates(const Scheme& scheme, const ckks::SecretKey& key,
                                            std::size_t first, std::span<const double> templates,
                                            const Seed& randomness) {
  const Layout& layout = scheme.layout;
  const std::size_t length = scheme.parameters.length;
  const std::size_t count = templates.size() / length;
  if (first + count > layout.block_size) {
    throw std::length_error("templates run past the end of a block");
  }
  std::vector<ckks::Sample> diagonals(layout.diagonals);
  parallel_for(diagonals.size(), [&](std::size_t diagonal, std::size_t /*worker*/) {
    ckks::Slots slots(layout.slots);
    for (std::size_t index = 0; index < count; ++index) {
      for (std::size_t slot = first + index; slot < layout.slots; slot += layout.stride) {
        slots[slot] = feature_pair(templates.subspan(index * length, length),
                                   layout.pair_at(slot + diagonal));
      }
    }
    diagonals[diagonal] = ckks::encrypt_sample(scheme.context, key, scheme.context.top(), false,
                                               scheme.context.encoder().encode(slots, input_scale),
                                               {}, ckks::derive_seed(randomness, diagonal));
  });
  return diagonals;
}

void add_to_block(const Scheme& scheme, ring::Residues block,
                  const std::vector<ckks::Sample>& diagonals) {
  const ring::Ring& ring = scheme.context.ring();
  for (std::size_t part = 0; part < 2 * diagonals.size(); ++part) {
    const ckks::Polynomial& term =
        part % 2 == 0 ? diagonals[part / 2].body : diagonals[part / 2].mask;
    const ring::Residues sum = block.subspan(part * scheme.part_words(), scheme.part_words());
    for (std::size_t i = 0; i < scheme.context.top(); ++i) {
      ring[i].add(ring.limb(sum, i), ring.limb(sum, i), ring.limb(term, i));
    }
  }
}

}  // namespace fetool::grote
