#include "core/math/bigint/safe_primes.hpp"

#include "core/base/parallel.hpp"
#include "core/math/bigint/sieve.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::bigint {
namespace {

void expect_safe(const SafeModulus& modulus, std::size_t bits) {
  const mpz_class p = to_mpz(modulus.p);
  const mpz_class q = to_mpz(modulus.q);
  for (const mpz_class& number : std::vector<mpz_class>{p, q, p / 2, q / 2}) {
    EXPECT_NE(mpz_probab_prime_p(number.get_mpz_t(), 25), 0) << number;
  }
  EXPECT_NE(p, q);
  EXPECT_EQ(to_mpz(modulus.n), p * q);
  EXPECT_EQ(mpz_sizeinbase(to_mpz(modulus.n).get_mpz_t(), 2), bits);
  EXPECT_EQ(to_mpz(modulus.square_order()), (p / 2) * (q / 2));
}

TEST(SafePrimes, TheSieveAgreesWithAGreatestCommonDivisor) {
  mpz_class primorial;
  mpz_primorial_ui(primorial.get_mpz_t(), 1 << 16);
  primorial /= 2;
  const SafePrimeSieve sieve(24);
  random::Stream stream(test::seed_from(4), 0, 0);
  int passed = 0;
  for (int draw = 0; draw < 4000; ++draw) {
    Limbs p(24);
    fill_random(p, 1536, stream);
    p[0] |= 1;
    const bool coprime = gcd(to_mpz(p) * (to_mpz(p) / 2), primorial) == 1;
    ASSERT_EQ(sieve.passes(p), coprime) << to_mpz(p);
    passed += coprime ? 1 : 0;
  }
  EXPECT_GT(passed, 10);
}

TEST(SafePrimes, DependOnTheSeedAlone) {
  const SafeModulus first = find_safe_modulus(512, test::seed_from(5));
  expect_safe(first, 512);
  const std::size_t threads = thread_count();
  test::for_each_isa([&] {
    set_thread_count(thread_count() % 3 + 1);
    EXPECT_EQ(find_safe_modulus(512, test::seed_from(5)).n, first.n);
  });
  set_thread_count(threads);
  EXPECT_NE(find_safe_modulus(512, test::seed_from(6)).n, first.n);
}

TEST(SafePrimes, AtFullSize) {
  expect_safe(find_safe_modulus(2048, test::seed_from(7)), 2048);
}

}  // namespace
}  // namespace fetool::bigint
