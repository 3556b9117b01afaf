#include "core/schemes/quadratic/quadratic.hpp"

#include <gtest/gtest.h>

#include "support/curves.hpp"
#include "support/support.hpp"

namespace fetool::quadratic {
namespace {

std::int64_t form(std::span<const std::int64_t> matrix, std::span<const std::int64_t> x) {
  std::int64_t sum = 0;
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    sum += x[k / x.size()] * matrix[k] * x[k % x.size()];
  }
  return sum;
}

TEST(Quadratic, IsExactAtTheBoundsAtZeroAndBelowIt) {
  test::for_each_curve([](const pairing::Curve& curve) {
    const pairing::Gt base = test::pairing_of_generators(curve);
    for (const std::size_t length : {1, 4}) {
      const MasterKey master(curve, length, test::seed_from(1));
      const PublicKey public_key = master.public_key();
      for (const auto& x : test::edge_vectors(length, 16)) {
        const Ciphertext ciphertext = encrypt(curve, public_key, x, 16);
        for (const auto& matrix : test::edge_vectors(length * length, 300)) {
          const Decryptor key(curve, public_key, master.derive_key(matrix), 300);
          EXPECT_EQ(key.evaluate(ciphertext), curve.power(base, form(matrix, x)));
        }
      }
    }
  });
}

TEST(Quadratic, AKeyServesOnlyItsOwnMatrix) {
  const pairing::Curve& curve = *pairing::find_curve("bls12-381");
  const MasterKey master(curve, 2, test::seed_from(1));
  const std::vector<std::int64_t> x{3, -4};
  FunctionKey key = master.derive_key(std::vector<std::int64_t>{1, 0, 0, 1});
  key.matrix[3] = 0;
  EXPECT_NE(Decryptor(curve, master.public_key(), key, 1)
                .evaluate(encrypt(curve, master.public_key(), x, 4)),
            curve.power(test::pairing_of_generators(curve), form(key.matrix, x)));
}

TEST(Quadratic, RefusesAPublicKeyThatWouldMaskNothing) {
  const pairing::Curve& curve = *pairing::find_curve("bls12-381");
  PublicKey key = MasterKey(curve, 2, test::seed_from(1)).public_key();
  check_public_key(curve, key);
  key.a[1] = curve.g1().identity();
  test::expect_error(Failure::bad_input, "identity", [&] { check_public_key(curve, key); });
}

TEST(Quadratic, EncryptionIsRandomised) {
  const pairing::Curve& curve = *pairing::find_curve("bls12-381");
  const PublicKey key = MasterKey(curve, 2, test::seed_from(1)).public_key();
  const std::vector<std::int64_t> zero(2);
  const Ciphertext first = encrypt(curve, key, zero, 1);
  const Ciphertext second = encrypt(curve, key, zero, 1);
  for (std::size_t i = 0; i < first.left.size(); ++i) {
    EXPECT_FALSE(curve.g1().equal(first.left[i], second.left[i]));
  }
  for (std::size_t i = 0; i < first.right.size(); ++i) {
    EXPECT_FALSE(curve.g2().equal(first.right[i], second.right[i]));
  }
}

}  // namespace
}  // namespace fetool::quadratic
