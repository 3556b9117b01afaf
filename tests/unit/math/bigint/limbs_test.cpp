#include "core/math/bigint/limbs.hpp"

#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::bigint {
namespace {

mpz_class signed_value(LimbView value) {
  const mpz_class wrap = mpz_class(value.back() >> 63) << (value.size() * limb_bits);
  return to_mpz(value) - wrap;
}

TEST(Limbs, SignedArithmeticAgreesWithGmp) {
  random::Stream stream(test::seed_from(1), 0, 0);
  for (const std::int64_t factor : {INT64_MIN, -1L, 0L, 1L, -255L, INT64_MAX}) {
    for (int round = 0; round < 20; ++round) {
      Limbs narrow(3);
      fill_random(narrow, 192, stream);
      const Limbs value = widen_signed(narrow, 5);
      ASSERT_EQ(signed_value(value), signed_value(narrow));
      Limbs sum = value;
      add_multiple(sum, value, factor);
      add_signed(sum, factor);
      const mpz_class expected = signed_value(value) * (mpz_class(factor) + 1) + factor;
      EXPECT_EQ(signed_value(sum), expected);

      for (const std::size_t bits : {61, 128, 450}) {
        const mpz_class modulus = (mpz_class(1) << bits) - 3;
        EXPECT_EQ(to_mpz(signed_remainder(sum, to_limbs(modulus, limbs_for(bits)))),
                  (expected % modulus + modulus) % modulus);
      }
    }
  }
}

TEST(Limbs, RandomValuesCoverTheirRangeAndNoMore) {
  random::Stream stream(test::seed_from(2), 0, 0);
  const mpz_class bound = mpz_class(5) << 64;
  std::array<int, 5> seen{};
  for (int draw = 0; draw < 5000; ++draw) {
    ++seen.at(random_below(bound, stream)[1]);
  }
  EXPECT_THAT(seen, ::testing::Each(::testing::AllOf(::testing::Gt(880), ::testing::Lt(1120))));
}

}  // namespace
}  // namespace fetool::bigint
