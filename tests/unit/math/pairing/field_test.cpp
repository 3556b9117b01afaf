#include <gmpxx.h>
#include <gtest/gtest.h>

#include "core/math/pairing/generic/lanes.hpp"
#include "core/math/pairing/generic/parameters.hpp"
#include "core/math/pairing/generic/square_root.hpp"
#include "support/curves.hpp"

namespace fetool::pairing {
namespace {

template <std::size_t N>
mpz_class big(const Limbs<N>& limbs) {
  mpz_class value;
  mpz_import(value.get_mpz_t(), N, -1, 8, 0, 0, limbs.data());
  return value;
}

// The ends of the range, long runs of equal bits, and random residues.
template <std::size_t N>
std::vector<Limbs<N>> hard_residues(const Modulus<N>& modulus) {
  const mpz_class p = big(modulus.prime);
  std::vector<mpz_class> values{0, 1, 2, p - 1, p - 2, p / 2, p / 2 + 1};
  gmp_randclass generator(gmp_randinit_default);
  for (unsigned word = 1; word < N; ++word) {
    const mpz_class power = mpz_class(1) << (64UL * word);
    values.insert(values.end(), {power, power - 1, p - power, generator.get_z_range(p)});
  }
  std::vector<Limbs<N>> out(values.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    mpz_export(out[i].data(), nullptr, -1, 8, 0, 0, values[i].get_mpz_t());
  }
  return out;
}

template <std::size_t N>
void expect_arithmetic_of_gmp(const Modulus<N>& modulus, bool sums_six) {
  const mpz_class p = big(modulus.prime);
  const auto plain = [&](const Limbs<N>& limbs) -> mpz_class {
    EXPECT_LT(big(limbs), p);
    return (big(limbs) << (64 * N)) % p;
  };
  const auto residues = hard_residues(modulus);
  for (const auto& a : residues) {
    for (const auto& b : residues) {
      ASSERT_EQ(big(add_modulo(a, b, modulus.prime)), (big(a) + big(b)) % p);
      ASSERT_EQ(big(subtract_modulo(a, b, modulus.prime)), (big(a) + p - big(b)) % p);
      ASSERT_EQ(portable::add_modulo(a, b, modulus.prime), add_modulo(a, b, modulus.prime));
      ASSERT_EQ(portable::subtract_modulo(a, b, modulus.prime),
                subtract_modulo(a, b, modulus.prime));
      ASSERT_EQ(plain(multiply_modulo(a, b, modulus)), big(a) * big(b) % p);
      if (sums_six) {
        const auto sum =
            sum_of_products<N, 6>({&a, &a, &a, &b, &b, &b}, {&a, &b, &b, &a, &b, &b}, modulus);
        ASSERT_EQ(plain(sum), (big(a) * big(a) + 3 * big(a) * big(b) + 2 * big(b) * big(b)) % p);
      }
    }
  }
  const Bytes ones(16 * N, 0xff);
  EXPECT_EQ(big(reduce_wide(ones, modulus)), (((mpz_class(1) << (128 * N)) - 1) << (64 * N)) % p);
}

TEST(PairingField, AgreesWithGmpOnEveryInstructionSet) {
  test::for_each_isa([] {
    follow_active_isa();
    expect_arithmetic_of_gmp(Bls12Curve381::modulus, true);
    expect_arithmetic_of_gmp(Bls12Curve381::order, false);
    expect_arithmetic_of_gmp(FentecCurve254::modulus, true);
    expect_arithmetic_of_gmp(FentecCurve254::order, false);
  });
}

#ifdef __x86_64__
template <class C, std::size_t Count>
void expect_lanes_like_single_values() {
  using Wide = Fp<Lanes<C, Count>>;
  const auto residues = hard_residues(C::modulus);
  const auto from = [&](std::size_t first) {
    Wide wide{};
    for (std::size_t i = 0; i < Count; ++i) {
      auto number = residues[(first + i) % residues.size()];
      if (Count == 4 && i % 2 == 1) {
        add_in_place(number, C::modulus.prime);  // Four lanes may hold anything below 2p.
      }
      wide.digits.set_lane(i, number);
    }
    return wide;
  };
  for (std::size_t m = 0; m < residues.size() * residues.size(); ++m) {
    const Wide a = from(m % residues.size());
    const Wide b = from(m / residues.size());
    const Wide six = Wide::template dot<6>({&a, &a, &a, &b, &b, &b}, {&a, &b, &b, &a, &b, &b});
    for (std::size_t i = 0; i < Count; ++i) {
      const Fp<C> x = a.lane(i);
      const Fp<C> y = b.lane(i);
      ASSERT_EQ((a + b).lane(i).limbs, (x + y).limbs);
      ASSERT_EQ((a - b).lane(i).limbs, (x - y).limbs);
      ASSERT_EQ((a * b).lane(i).limbs, (x * y).limbs);
      ASSERT_EQ(a.squared().lane(i).limbs, (x * x).limbs);
      ASSERT_EQ((-a).lane(i).limbs, (-x).limbs);
      ASSERT_EQ((a - b).is_zero() >> i & 1, (x - y).is_zero() & 1);
      ASSERT_EQ(six.lane(i).limbs, ((x + y) * (x + y + y)).limbs);
      ASSERT_EQ((a + b).is_zero() >> i & 1, (x + y).is_zero() & 1);
      ASSERT_EQ(Wide::select(m, a, b).lane(i).limbs, (m >> i & 1) != 0 ? x.limbs : y.limbs);
    }
  }
}

TEST(PairingField, LanesAgreeWithSingleValues) {
  follow_active_isa();
  if (!ifma_in_use) {
    GTEST_SKIP() << "this processor has no AVX-512 IFMA";
  }
  expect_lanes_like_single_values<Bls12Curve381, 8>();
  expect_lanes_like_single_values<FentecCurve254, 8>();
}

TEST(PairingField, FourLanesAgreeWithSingleValues) {
  follow_active_isa();
  if (!avx2_in_use) {
    GTEST_SKIP() << "this processor has no AVX2";
  }
  expect_lanes_like_single_values<Bls12Curve381, 4>();
  expect_lanes_like_single_values<FentecCurve254, 4>();
}
#endif

TEST(PairingField, FollowsTheChosenInstructionSet) {
  test::for_each_isa([] {
    find_curve("bls12-381");
    EXPECT_FALSE(mulx_in_use && kernels::active_isa() == kernels::Isa::portable);
    EXPECT_FALSE(ifma_in_use && kernels::active_isa() != kernels::Isa::avx512);
    // Every processor with AVX-512 has ADX.
    EXPECT_TRUE(mulx_in_use || kernels::active_isa() != kernels::Isa::avx512);
  });
}

TEST(PairingField, PrimesFollowFromTheCurveParameter) {
  mpz_class t = FentecCurve254::t_magnitude;
  EXPECT_EQ(big(FentecCurve254::modulus.prime), (((36 * t + 36) * t + 24) * t + 6) * t + 1);
  EXPECT_EQ(big(FentecCurve254::order.prime), (((36 * t + 36) * t + 18) * t + 6) * t + 1);
  t = -mpz_class(Bls12Curve381::t_magnitude);
  const mpz_class r = t * t * t * t - t * t + 1;
  EXPECT_EQ(big(Bls12Curve381::order.prime), r);
  EXPECT_EQ(big(Bls12Curve381::modulus.prime), (t - 1) * (t - 1) * r / 3 + t);
}

template <class C>
void expect_roots_of_squares_only() {
  const mpz_class p = big(C::modulus.prime);
  const auto residues = hard_residues(C::modulus);
  for (const auto& number : residues) {
    const auto a = Fp<C>::from_number(number);
    const auto root = square_root(a);
    EXPECT_EQ(root.exists != 0, mpz_legendre(big(number).get_mpz_t(), p.get_mpz_t()) >= 0);
    EXPECT_EQ(root.exists, (root.value.squared() - a).is_zero());

    for (const Fp2<C>& x : {Fp2<C>{a, {}}, Fp2<C>{{}, a}, Fp2<C>{a, {residues.back()}}}) {
      const auto found = square_root(x.squared());
      EXPECT_NE(found.exists & ((found.value - x).is_zero() | (found.value + x).is_zero()), 0);
      EXPECT_EQ(square_root(x.squared().times_xi()).exists, x.is_zero());
    }
  }
}

TEST(PairingField, FindsRootsOfSquaresOnly) {
  expect_roots_of_squares_only<Bls12Curve381>();
  expect_roots_of_squares_only<FentecCurve254>();
}

TEST(PairingScalar, AgreesWithGmp) {
  test::for_each_curve([](const Curve& curve) {
    const mpz_class r = big(curve.order().prime);
    for (const std::int64_t value : {INT64_MIN, -1L, 0L, 1L, INT64_MAX}) {
      EXPECT_EQ(big(curve.scalar(value).number()), (r + value) % r);
    }
    std::array<std::uint8_t, 64> bytes{};
    random::Stream(test::seed_from(1), 2, 3).fill(bytes);
    const Scalar drawn = curve.expand(test::seed_from(1), 2, 3, 1)[0];
    EXPECT_EQ(big(drawn.number()), big(limbs_from_big_endian<8>(bytes)) % r);
    EXPECT_EQ(big(drawn.inverse().number()) * big(drawn.number()) % r, 1);
    EXPECT_NE(curve.fresh_scalars(1)[0].number(), curve.fresh_scalars(1)[0].number());
  });
}

}  // namespace
}  // namespace fetool::pairing
