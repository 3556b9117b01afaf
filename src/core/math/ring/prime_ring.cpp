#include "core/math/ring/prime_ring.hpp"

#include <bit>
#include <stdexcept>
#include <utility>

#include "core/base/declassify.hpp"
#include "core/math/ring/primes.hpp"

namespace fetool::ring {
namespace {

// The kernels take bare pointers, so lengths are checked here.
template <class... Spans>
std::size_t common_size(std::size_t size, Spans... others) {
  if (size % kernels::lane_group != 0 || ((others.size() != size) || ...)) {
    throw std::length_error("residues of unequal or uneven length");
  }
  return size;
}

const std::uint32_t* optional_addend(ConstResidues addend, std::size_t size) {
  return addend.empty() ? nullptr : addend.first(common_size(size, addend)).data();
}

}  // namespace

PrimeRing::PrimeRing(std::size_t degree, std::uint32_t prime) : degree_(degree) {
  modulus_.prime = prime;
  modulus_.inverse = prime;  // Right to three bits, and each of Newton's steps doubles that.
  for (int step = 0; step < 4; ++step) {
    modulus_.inverse *= 2 - prime * modulus_.inverse;
  }
  modulus_.one = constant(1);
  modulus_.two_to_32 = constant(std::uint64_t{1} << 32);
  modulus_.two_to_62 = constant(std::uint64_t{1} << 62).value;
  inverse_degree_ = constant(inverse_mod(degree, prime));

  std::uint32_t non_residue = 2;
  while (power_mod(non_residue, prime / 2, prime) == 1) {
    ++non_residue;
  }
  const std::uint32_t psi = power_mod(non_residue, prime / (2 * degree), prime);
  forward_ = make_twiddles(psi);
  inverse_ = make_twiddles(inverse_mod(psi, prime));
}

PrimeRing::TwiddleTable PrimeRing::make_twiddles(std::uint32_t root) const {
  // Node i takes root^bitreverse(i), so each level is the levels above it times one power.
  Buffer<std::uint32_t> powers(degree_, 1);
  for (std::size_t level = 1; level < degree_; level *= 2) {
    const kernels::Constant step = constant(power_mod(root, degree_ / (2 * level), prime()));
    kernels::active().scale_add(&powers[level], powers.data(), step, nullptr,
                                level / kernels::lane_group * kernels::lane_group, modulus_);
    for (std::size_t i = 0; level < kernels::lane_group && i < level; ++i) {
      powers[level + i] = constant(std::uint64_t{powers[i]} * step.value).value;
    }
  }
  // w * 2^32 minus its residue is a multiple of p, and so is divided exactly by p's inverse.
  Buffer<std::uint32_t> remainders(degree_);
  scale(remainders, powers, modulus_.two_to_32);
  const auto twiddle = [&](std::size_t node) {
    return kernels::Constant{powers[node], (0 - remainders[node]) * modulus_.inverse};
  };

  constexpr std::size_t side = kernels::lane_group;
  const std::size_t rows = degree_ / side;
  TwiddleTable table{Buffer<kernels::Constant>(rows), Buffer<std::uint32_t>(rows * 2 * (side - 1))};
  for (std::size_t row = 0; row < rows; ++row) {
    table.tree[row] = twiddle(row);
    std::uint32_t* entry = &table.leaves[row / side * side * 2 * (side - 1) + row % side];
    for (std::size_t groups = 1; groups < side; groups *= 2) {
      for (std::size_t group = 0; group < groups; ++group, entry += 2 * side) {
        const auto [value, quotient] = twiddle((rows + row) * groups + group);
        entry[0] = value;
        entry[side] = quotient;
      }
    }
  }
  return table;
}

unsigned PrimeRing::bits() const {
  return static_cast<unsigned>(std::bit_width(prime()));
}

kernels::Constant PrimeRing::constant(std::uint64_t value) const {
  value %= prime();
  return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>((value << 32) / prime())};
}

void PrimeRing::forward(Residues polynomial) const {
  kernels::active().forward_ntt(polynomial.data(), common_size(degree_, polynomial), modulus_,
                                {forward_.tree.data(), forward_.leaves.data()});
}

void PrimeRing::inverse(Residues polynomial) const {
  inverse_unscaled(polynomial);
  divide_by_degree(polynomial);
}

void PrimeRing::inverse_unscaled(Residues polynomial) const {
  kernels::active().inverse_ntt(polynomial.data(), common_size(degree_, polynomial), modulus_,
                                {inverse_.tree.data(), inverse_.leaves.data()});
}

void PrimeRing::add(Residues out, ConstResidues a, ConstResidues b) const {
  kernels::active().add(out.data(), a.data(), b.data(), common_size(out.size(), a, b), modulus_);
}

void PrimeRing::subtract(Residues out, ConstResidues a, ConstResidues b) const {
  kernels::active().subtract(out.data(), a.data(), b.data(), common_size(out.size(), a, b),
                             modulus_);
}

void PrimeRing::scale(Residues out, ConstResidues a, kernels::Constant factor,
                      ConstResidues addend) const {
  kernels::active().scale_add(out.data(), a.data(), factor, optional_addend(addend, out.size()),
                              common_size(out.size(), a), modulus_);
}

void PrimeRing::multiply(Residues out, ConstResidues a, ConstResidues prepared,
                         ConstResidues addend) const {
  kernels::active().multiply_add(out.data(), a.data(), prepared.data(),
                                 optional_addend(addend, out.size()),
                                 common_size(out.size(), a, prepared), modulus_);
}

std::uint32_t PrimeRing::dot(ConstResidues a, ConstResidues b) const {
  return kernels::active().dot(a.data(), b.data(), common_size(a.size(), b), modulus_);
}

void PrimeRing::reduce(Residues out, std::span<const std::int64_t> values,
                       std::int64_t largest) const {
  const kernels::Kernels& kernel = kernels::active();
  (std::cmp_less(largest, prime()) ? kernel.reduce_small : kernel.reduce_signed)(
      out.data(), values.data(), common_size(out.size(), values), modulus_);
}

bool PrimeRing::holds(ConstResidues values) const {
  const std::uint32_t largest =
      kernels::active().largest(values.data(), common_size(values.size()));
  return declassified(largest < prime());
}

}  // namespace fetool::ring
