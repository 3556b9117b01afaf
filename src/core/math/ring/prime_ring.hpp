#pragma once

#include <span>

#include "core/base/memory.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::ring {

// Residues modulo one prime, in [0, p). Their number is a multiple of kernels::lane_group.
using Residues = std::span<std::uint32_t>;
using ConstResidues = std::span<const std::uint32_t>;

constexpr std::int64_t largest_reducible = (std::int64_t{1} << 62) - 1;

// Z_p[X] / (X^n + 1). A polynomial is held as coefficients or, after forward(), as evaluations.
// Every operation is constant time, and its output may be one of its inputs.
class PrimeRing {
 public:
  PrimeRing(std::size_t degree, std::uint32_t prime);

  std::uint32_t prime() const { return modulus_.prime; }
  unsigned bits() const;
  const kernels::Modulus& modulus() const { return modulus_; }
  // For a public value only: this divides.
  kernels::Constant constant(std::uint64_t value) const;

  // Evaluates at the odd powers of psi = g^((p - 1) / 2n), for the least non-residue g.
  void forward(Residues polynomial) const;
  void inverse(Residues polynomial) const;
  // Its two parts. The first leaves numbers below 2p. For many products with one factor, the
  // second can be done once, to that factor.
  void inverse_unscaled(Residues polynomial) const;
  void divide_by_degree(Residues values) const { scale(values, values, inverse_degree_); }

  void add(Residues out, ConstResidues a, ConstResidues b) const;
  void subtract(Residues out, ConstResidues a, ConstResidues b) const;
  // out = a * factor + addend; an empty addend is zero.
  void scale(Residues out, ConstResidues a, kernels::Constant factor,
             ConstResidues addend = {}) const;
  // Turns a factor into the form that multiply takes, once for any number of products.
  void prepare(Residues factor) const { scale(factor, factor, modulus_.two_to_32); }
  // out = a * prepared + addend, entry by entry; an empty addend is zero.
  void multiply(Residues out, ConstResidues a, ConstResidues prepared,
                ConstResidues addend = {}) const;
  std::uint32_t dot(ConstResidues a, ConstResidues b) const;
  // For |value| <= largest. A bound below the prime is quicker. It must be public.
  void reduce(Residues out, std::span<const std::int64_t> values,
              std::int64_t largest = largest_reducible) const;
  // Whether numbers from a file are residues.
  bool holds(ConstResidues values) const;

 private:
  struct TwiddleTable {
    Buffer<kernels::Constant> tree;
    Buffer<std::uint32_t> leaves;
  };
  TwiddleTable make_twiddles(std::uint32_t root) const;

  std::size_t degree_;
  kernels::Modulus modulus_{};
  kernels::Constant inverse_degree_{};
  TwiddleTable forward_;
  TwiddleTable inverse_;
};

}  // namespace fetool::ring
