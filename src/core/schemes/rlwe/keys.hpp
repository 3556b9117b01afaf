#pragma once

#include <functional>

#include "core/random/noise.hpp"
#include "core/schemes/rlwe/scheme.hpp"

namespace fetool::rlwe {

// A key is large, and may be in memory, in a file, or only a seed. So the algorithms fetch it a
// piece at a time, from any thread; a piece lasts until the same worker asks for another.

// The coefficients of s_i, and of e_i, for kernels::sliding_rows rows.
struct SmallParts {
  std::span<const std::int16_t> secrets;
  std::span<const std::int16_t> errors;
};

struct PublicKey {
  Seed a_seed;  // Public.
  // The evaluations of pk_i = a s_i + e_i.
  std::function<ring::ConstResidues(std::size_t row, std::size_t worker)> row;
  // Only of a key that is made on demand, and whose samples fit 16 bits. Rows past `rows` are zero.
  std::function<SmallParts(std::size_t first_row, std::size_t rows, std::size_t worker)>
      small_parts;
};

constexpr std::size_t rows_per_block = 8;

struct MasterKey {
  // The coefficients of s_i for the rows of one block; the last block may be short.
  std::function<std::span<const std::int32_t>(std::size_t block, std::size_t worker)> block;
};

std::size_t block_count(const Parameters& parameters);
std::size_t rows_in_block(const Parameters& parameters, std::size_t block);

// It gives y away, so it is a secret.
struct FunctionKey {
  SecretBuffer<std::int32_t> weights;  // y
  SecretBuffer<std::int64_t> secret;   // The coefficients of the sum of y_i s_i.
};

struct KeyPair {
  PublicKey public_key;
  MasterKey master_key;
};

// The keys of a seed, made at once and held in memory.
KeyPair generate_keys(const Scheme& scheme, const Seed& seed,
                      random::Expansion expansion = random::quickest_expansion());
// The same keys, made afresh as each piece is asked for. `scheme` must outlive them.
KeyPair keys_on_demand(const Scheme& scheme, const Seed& seed, random::Expansion expansion);

// The evaluations of a, ready to multiply by.
Buffer<std::uint32_t> expand_a(const Scheme& scheme, const Seed& a_seed);

// Bad input unless every value lies within plus or minus `bound`. Takes the same time either way.
void check_within(std::span<const std::int32_t> values, std::int64_t bound);

// A key for each vector of `weights`, which holds them one after another.
std::vector<FunctionKey> derive_function_keys(const Scheme& scheme, const MasterKey& master,
                                              std::span<const std::int32_t> weights);

}  // namespace fetool::rlwe
