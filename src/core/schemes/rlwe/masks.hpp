#pragma once

#include "core/math/ring/short_product.hpp"
#include "core/schemes/rlwe/keys.hpp"

// The masks of a batch of `count` vectors: the first `count` coefficients of each pk_i r.
namespace fetool::rlwe {

// From a row of the public key.
class RowMasks {
 public:
  RowMasks(const ring::Ring& ring, SecretBuffer<std::int64_t> r, std::size_t count);

  // For one prime, below twice that prime. `out` has room for a whole polynomial.
  void make(ring::Residues out, ring::ConstResidues public_row, std::size_t limb) const;

 private:
  // For more vectors than this, an inverse transform is cheaper than a dot product for each.
  bool by_dot_products() const { return count_ <= 4; }

  const ring::Ring& ring_;
  std::size_t count_;
  std::vector<SecretBuffer<std::uint32_t>> factors_;
};

// The same numbers as s_i (a r) + e_i r, for one who holds the key's seed. For a small batch that
// takes half as long as to make pk_i and multiply by it.
class SeedMasks {
 public:
  static bool serves(const Scheme& scheme, const PublicKey& key, std::size_t count);

  SeedMasks(const Scheme& scheme, const PublicKey& key, std::span<const std::int64_t> r,
            std::size_t count);

  // For `rows` rows from `first_row`: row by row in each of the ring's limbs, which are `stride`
  // apart. A limb is filled up to a whole vector.
  void make(ring::Residues out, std::size_t stride, std::size_t first_row, std::size_t rows,
            std::size_t worker) const;

 private:
  const Scheme& scheme_;
  const PublicKey& key_;
  std::size_t count_;
  ring::ShortProduct times_r_;
  std::vector<ring::ShortProduct> times_ar_;  // For each prime.
};

}  // namespace fetool::rlwe
