#pragma once

#include "core/schemes/ckks/key_switching.hpp"
#include "core/schemes/grote/layout.hpp"

namespace fetool::grote {

// The scale of probes and templates. Their slots are at most 1 in size, and a score's noise is
// mostly the probe's, weighted by the template: that of one slot, whatever the vectors are.
constexpr double input_scale = 1 << ckks::level_bits;

// Parameters with their tables.
struct Scheme {
  explicit Scheme(Parameters chosen)
      : parameters(std::move(chosen)), layout(parameters), context(parameters.ckks) {}

  // Residues in a block of the gallery: the two parts of each diagonal in turn.
  std::size_t block_words() const { return 2 * parameters.diagonals * part_words(); }
  std::size_t part_words() const { return context.top() * context.degree(); }

  Parameters parameters;
  Layout layout;
  ckks::Context context;
};

// The limbs of the scores when they are pooled.
std::size_t pooling_limbs(const Parameters& parameters);

// The name of each switching key that a search takes, with its limbs.
std::map<std::size_t, std::size_t> needed_keys(const Parameters& parameters);

// The server's keys: one for each of needed_keys.
ckks::SwitchingKeys make_search_keys(const Scheme& scheme, const ckks::SecretKey& key,
                                     const Seed& randomness);

// Vectors are of unit length, and have parameters.length entries.
ckks::Ciphertext encrypt_probe(const Scheme& scheme, const ckks::Sample& public_key,
                               std::span<const double> probe, const Seed& randomness);

// A block that is empty but for these templates, one after another from the position `first`.
std::vector<ckks::Sample> encrypt_templates(const Scheme& scheme, const ckks::SecretKey& key,
                                            std::size_t first, std::span<const double> templates,
                                            const Seed& randomness);

// Blocks of templates in different positions add up to one.
void add_to_block(const Scheme& scheme, ring::Residues block,
                  const std::vector<ckks::Sample>& diagonals);

}  // namespace fetool::grote
