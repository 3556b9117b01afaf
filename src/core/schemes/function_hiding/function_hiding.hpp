#pragma once

#include <optional>

#include "core/math/pairing/curve.hpp"

// Inner products whose keys hide y: Kim, Lewi, Mandal, Montgomery, Roy and Wu, "Function-hiding
// inner product encryption is practical". That scheme shows a zero vector to everyone, so x is
// extended to (x, 1, 0) and y to (y, 0, 1).
namespace fetool::function_hiding {

// [beta]_1, then [beta det(B) B^-1 x]_1
using Ciphertext = pairing::Points<pairing::G1>;
// [alpha det(B)]_2, then [alpha y B]_2
using FunctionKey = pairing::Points<pairing::G2>;

// In a ciphertext or a key.
constexpr std::size_t point_count(std::size_t length) {
  return length + 3;
}

// The secret basis B, expanded from a seed as the product LU of two triangular matrices, so that it
// is never inverted. The two factors fill one uniform square, with L's diagonal of ones left out.
// That gives each matrix whose leading minors are not zero the same chance, and those are all but
// a fraction n / r of the invertible ones.
class MasterKey {
 public:
  MasterKey(const pairing::Curve& curve, std::size_t length, const Seed& seed);

  Ciphertext encrypt(std::span<const std::int64_t> x) const;
  FunctionKey derive_key(std::span<const std::int64_t> y) const;

 private:
  // The scaled vector and its tag, behind the place kept for the scale.
  pairing::Scalars extend(std::span<const std::int64_t> values, std::int64_t tag) const;

  const pairing::Curve* curve_;
  std::vector<pairing::Scalars> rows_;
  pairing::Scalars inverse_diagonal_;
  pairing::Scalars determinant_;
};

// Nothing unless the two belong together and |<x, y>| <= bound. A result that is a multiple of
// `stride` is found sooner.
std::optional<std::int64_t> decrypt(const pairing::Curve& curve, const FunctionKey& key,
                                    const Ciphertext& ciphertext, std::int64_t bound,
                                    std::int64_t stride = 1);
// The same for many ciphertexts, which share the work on the key.
std::vector<std::optional<std::int64_t>> decrypt_each(const pairing::Curve& curve,
                                                      const FunctionKey& key,
                                                      std::span<const Ciphertext> ciphertexts,
                                                      std::int64_t bound, std::int64_t stride = 1);

}  // namespace fetool::function_hiding
