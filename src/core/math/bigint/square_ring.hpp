#pragma once

#include <optional>

#include "core/math/bigint/lanes.hpp"

namespace fetool::bigint {

// The integers modulo N^2, for a public odd N that fills its limbs. A residue x0 + x1 N is kept as
// the limbs of x0 and then of x1, both below N. In that form products are cheaper than in binary,
// and Paillier's 1 + m N is simply (1, m). Files hold residues so, whatever the instruction set.
//
// It has scratch space, so each thread needs its own copy.
class SquareRing {
 public:
  explicit SquareRing(LimbView n,
                      const kernels::MontgomeryKernels& kernels = kernels::montgomery_kernels());

  const mpz_class& n() const { return n_; }
  LimbView n_limbs() const { return LimbView(padded_n_).first(width() / 2); }
  std::size_t bits() const { return width() / 2 * limb_bits; }
  // The limbs of one residue.
  std::size_t width() const { return 2 * (padded_n_.size() - 1); }

  // For public residues only.
  Limbs to_residue(const mpz_class& value) const;
  mpz_class value_of(LimbView residue) const;
  std::optional<Limbs> inverse(LimbView residue) const;

  // The m of a residue 1 + m N; nothing for any other.
  std::optional<Limbs> logarithm(LimbView residue) const;

  // A batch holds a residue in each lane. Products of batches are divided by R, so a factor is
  // "entered" by multiplying it by R; the product of an entered and a plain batch is plain.
  std::size_t lanes() const { return lanes_.count(); }
  std::size_t batch_words() const { return 2 * lanes_.words(); }
  // R^exponent, in every lane. R^1 is the entered 1.
  Batch radix_power(std::size_t exponent) const;
  const Batch& entered_one() const { return entered_one_; }

  // An empty `residue` stands for 1.
  void load(std::uint64_t* batch, std::size_t lane, LimbView residue) const;
  // Loads 1 + message * N, for a message below N.
  void load_message(std::uint64_t* batch, std::size_t lane, LimbView message) const;
  void store(LimbSpan residue, const std::uint64_t* batch, std::size_t lane);

  void enter(std::uint64_t* batch) { multiply(batch, batch, radix_squared_.data()); }
  void leave(std::uint64_t* batch) { multiply(batch, batch, plain_one_.data()); }
  void multiply(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b);
  void square(std::uint64_t* batch);
  // Multiplies each lane by its entry of `table`, which is `entries` batches; or, if `shared`, that
  // many residues with one word for each digit.
  void multiply_by_entry(std::uint64_t* batch, const std::uint64_t* table, std::size_t entries,
                         const Batch& index, bool shared = false);

 private:
  mpz_class n_;
  Limbs padded_n_;  // With a zero limb on top.
  Lanes lanes_;
  Batch plain_one_;
  Batch entered_one_;
  Batch radix_squared_;
  Batch entry_;
  Limbs half_;
};

}  // namespace fetool::bigint
