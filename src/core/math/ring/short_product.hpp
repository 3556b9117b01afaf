#pragma once

#include <span>
#include <vector>

#include "core/base/memory.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::ring {

// The first few coefficients of w times each of many small polynomials, over the integers and
// modulo X^n + 1. For up to some dozens, plain sums of 16-bit products beat the transforms.
class ShortProduct {
 public:
  // Whether these bounds on the coefficients, and this many of the product's, can be served. Such a
  // product's coefficients are below 2^60.
  static bool fits(std::size_t degree, std::int64_t largest_w, std::int64_t largest_small,
                   std::size_t count);

  ShortProduct(std::span<const std::int64_t> w, std::int64_t largest_w, std::int64_t largest_small,
               std::size_t count);

  // For each of kernels::sliding_rows polynomials, adds coefficient j to sums[row * count + j].
  void add_to(std::span<std::int64_t> sums, std::span<const std::int16_t> small) const;

 private:
  std::size_t degree_;
  std::size_t count_;
  std::size_t shifts_;
  unsigned digit_bits_;
  std::size_t run_;
  // For each signed digit of w, lowest first: its coefficients from X^(shifts - 1) downwards.
  std::vector<SecretBuffer<std::int16_t>> windows_;
};

}  // namespace fetool::ring
