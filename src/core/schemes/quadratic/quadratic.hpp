#pragma once

#include "core/math/pairing/curve.hpp"

// Quadratic forms: the scheme for bilinear maps of Baltico, Catalano, Fiore and Gay, "Practical
// functional encryption for quadratic functions", with both of its vectors equal to x. [v]_1 and
// [v]_2 are v times the generators. A matrix is a span of its rows, one after another.
namespace fetool::quadratic {

using pairing::G1;
using pairing::G2;
using pairing::Points;

struct PublicKey {
  Points<G1> a;  // [a]_1
  Points<G2> b;  // [b]_2, then [w]_2
};

// With E = rs - z - t, for random r, s, t and z.
struct Ciphertext {
  Points<G1> left;   // [ra + x]_1, [ta + sx]_1
  Points<G2> right;  // [sb + x]_2, [zb + rx]_2, [E]_2, [wE]_2
};

struct FunctionKey {
  SecretBuffer<std::int64_t> matrix;
  Points<G1> secret;  // [aFb + gamma w]_1, [gamma]_1
};

class MasterKey {
 public:
  MasterKey(const pairing::Curve& curve, std::size_t length, const Seed& seed);

  PublicKey public_key() const;
  FunctionKey derive_key(std::span<const std::int64_t> matrix) const;

 private:
  const pairing::Curve* curve_;
  pairing::Scalars a_;
  pairing::Scalars b_;  // And then w.
};

// Bad input if a point is the identity, which would leave an entry of x unmasked.
void check_public_key(const pairing::Curve& curve, const PublicKey& key);

// No |x_i| passes `bound_x`.
Ciphertext encrypt(const pairing::Curve& curve, const PublicKey& key,
                   std::span<const std::int64_t> x, std::int64_t bound_x);

// A function key, with the work done that all its decryptions share.
class Decryptor {
 public:
  // No entry of the key's matrix passes `bound_y` in magnitude.
  Decryptor(const pairing::Curve& curve, const PublicKey& public_key, const FunctionKey& key,
            std::int64_t bound_y);

  // e(g1, g2) to the power xFx.
  pairing::Gt evaluate(const Ciphertext& ciphertext) const;

 private:
  const pairing::Curve* curve_;
  std::int64_t bound_y_;
  SecretBuffer<std::int64_t> columns_;
  Points<G1> fixed_left_;   // -[aF]_1, and the key's two points with their signs
  Points<G2> fixed_right_;  // -[Fb]_2
};

}  // namespace fetool::quadratic
