#pragma once

#include <vector>

#include "core/math/ring/prime_ring.hpp"

// Sums that are gathered term by term, and then made in one pass with one reduction. Every row is
// at least as long as the output, which may be one of them.
namespace fetool::ring {

class SumOfProducts {
 public:
  void add(ConstResidues a, ConstResidues b) {
    a_.push_back(a.data());
    b_.push_back(b.data());
  }
  void write(Residues out, const PrimeRing& ring) const {
    kernels::active().sum_products(out.data(), a_.data(), b_.data(), a_.size(), out.size(),
                                   ring.modulus());
  }

 private:
  std::vector<const std::uint32_t*> a_;
  std::vector<const std::uint32_t*> b_;
};

class SumOfMultiples {
 public:
  void add(ConstResidues row, std::uint32_t weight) {
    rows_.push_back(row.data());
    weights_.push_back(weight);
  }
  void write(Residues out, const PrimeRing& ring) const {
    kernels::active().sum_multiples(out.data(), rows_.data(), weights_.data(), rows_.size(),
                                    out.size(), ring.modulus());
  }

 private:
  std::vector<const std::uint32_t*> rows_;
  std::vector<std::uint32_t> weights_;
};

}  // namespace fetool::ring
