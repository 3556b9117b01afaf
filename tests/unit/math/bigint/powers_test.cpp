#include <deque>

#include "core/base/parallel.hpp"
#include "core/kernels/isa.hpp"
#include "core/math/bigint/fixed_base.hpp"
#include "core/math/bigint/products.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::bigint {
namespace {

mpz_class plain_power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus) {
  mpz_class result;
  mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return result;
}

class SquareRingTest : public ::testing::Test {
 protected:
  // Runs work(ring) for the modulus under every build of the kernels.
  template <class Work>
  static void for_each_ring(const mpz_class& n, Work work) {
    const Limbs limbs = to_limbs(n, mpz_size(n.get_mpz_t()));
    test::for_each_isa([&] {
      work(SquareRing(limbs));
      if (&kernels::montgomery_kernels() != &kernels::montgomery_kernels_without_ifma()) {
        work(SquareRing(limbs, kernels::montgomery_kernels_without_ifma()));
      }
    });
  }

  mpz_class draw(const mpz_class& bound) { return to_mpz(random_below(bound, stream)); }

  // A prime, so that whatever is drawn has an inverse.
  static mpz_class small_modulus() { return (mpz_class(1) << 256) - 189; }

  random::Stream stream{test::seed_from(3), 0, 0};
};

TEST(MontgomeryKernels, FollowTheInstructionSet) {
  test::for_each_isa([] {
    const std::size_t lanes = kernels::montgomery_kernels().lanes;
    EXPECT_EQ(lanes, (std::array{1, 4, 8}).at(static_cast<std::size_t>(kernels::active_isa())));
  });
}

TEST_F(SquareRingTest, MultipliesAndSquaresAtEveryWidth) {
  for (const std::size_t bits : {128, 2048, 2176, 3072, 4096}) {
    const mpz_class top = mpz_class(1) << (bits - 1);
    // All-ones digits fill the columns, and the least modulus leaves the least room.
    for (const mpz_class& n : std::vector<mpz_class>{2 * top - 1, top + 1, (top + draw(top)) | 1}) {
      const mpz_class square = n * n;
      const std::vector<mpz_class> values{square - 1,   0,           1, n, n - 1, square - n,
                                          draw(square), draw(square)};
      for_each_ring(n, [&](SquareRing ring) {
        for (std::size_t first = 0; first < values.size(); first += ring.lanes()) {
          Batch a(ring.batch_words());
          for (std::size_t lane = 0; lane < ring.lanes(); ++lane) {
            ring.load(a.data(), lane, ring.to_residue(values[first + lane]));
          }
          const Batch plain = a;
          ring.enter(a.data());
          const Batch entered = a;
          for (int step = 0; step < 3; ++step) {
            ring.square(a.data());
            ring.multiply(a.data(), entered.data(), a.data());
          }
          ring.multiply(a.data(), a.data(), plain.data());
          for (std::size_t lane = 0; lane < ring.lanes(); ++lane) {
            Limbs result(ring.width());
            ring.store(result, a.data(), lane);
            ASSERT_EQ(result, ring.to_residue(plain_power(values[first + lane], 16, square)))
                << bits << " bits, value " << first + lane;
          }
        }
      });
    }
  }
}

TEST_F(SquareRingTest, ProductsOfUnevenListsAgreeWithGmp) {
  const mpz_class n = small_modulus();
  const mpz_class square = n * n;
  const std::size_t threads = thread_count();
  for (const std::size_t bits : {1, 2, 9, 64, 301}) {
    set_thread_count(bits % 4 + 1);
    for_each_ring(n, [&](const SquareRing& ring) {
      const std::vector<std::size_t> lengths{3, 0, 150, 1, 17};
      std::deque<Limbs> kept;
      std::vector<Factors> factors(lengths.size());
      std::vector<Powers> powers(lengths.size());
      std::vector<std::array<mpz_class, 3>> expected(lengths.size(), {1, 1, 1});
      const mpz_class range = mpz_class(1) << bits;
      for (std::size_t list = 0; list < lengths.size(); ++list) {
        for (std::size_t at = 0; at < lengths[list]; ++at) {
          const mpz_class base = draw(square);
          const mpz_class e = std::array<mpz_class, 3>{range - 1, range / 2, draw(range)}.at(
              std::min<std::size_t>(at, 2));
          factors[list].emplace_back(kept.emplace_back(ring.to_residue(base)));
          powers[list].push_back({factors[list].back(), kept.emplace_back(to_limbs(e, 5))});
          auto& [product, natural, whole] = expected[list];
          product = product * base % square;
          natural = natural * plain_power(base, e, square) % square;
          whole = whole * plain_power(base, 2 * e < range ? e : e - range, square) % square;
        }
      }
      const std::array<Limbs, 3> results{products(ring, factors),
                                         products_of_powers(ring, powers, bits),
                                         products_of_signed_powers(ring, powers, bits).value()};
      for (std::size_t at = 0; at < 3 * lengths.size(); ++at) {
        EXPECT_EQ(ring.value_of(element(results.at(at % 3), at / 3, ring.width())),
                  expected[at / 3].at(at % 3))
            << bits << " bits, result " << at;
      }
    });
  }
  set_thread_count(threads);
}

TEST_F(SquareRingTest, ABaseWithoutInverseHasNoSignedPower) {
  const SquareRing ring(to_limbs(small_modulus(), 4));
  const Limbs base = ring.to_residue(3 * small_modulus());
  const Limbs exponent = to_limbs(1, 1);
  EXPECT_FALSE(products_of_signed_powers(ring, {{{base, exponent}}}, 8));
}

TEST_F(SquareRingTest, TablesAndCombsAgreeWithGmp) {
  const mpz_class n = small_modulus();
  const mpz_class square = n * n;
  for (const std::size_t bits : {128, 130, 254}) {
    for_each_ring(n, [&](const SquareRing& ring) {
      const std::array<mpz_class, 2> bases{draw(square), draw(square)};
      Limbs residues = ring.to_residue(bases[0]);
      const FixedBase table(ring, residues, bits);
      std::ranges::copy(ring.to_residue(bases[1]), std::back_inserter(residues));
      const mpz_class range = mpz_class(1) << bits;
      std::deque<Limbs> kept;
      std::vector<BlindedMessage> items;
      for (int at = 0; at < 19; ++at) {
        const mpz_class e = at < 2 ? mpz_class(at * (range - 1)) : draw(range);
        items.push_back({kept.emplace_back(to_limbs(at == 1 ? n - 1 : draw(n), 4)),
                         kept.emplace_back(to_limbs(e, limbs_for(bits)))});
      }
      const Limbs by_table = table.raise(items);
      const Limbs by_comb = raise_combs(ring, make_combs(ring, residues, bits), bits, items);
      for (std::size_t at = 0; at < items.size(); ++at) {
        const auto expected = [&](const mpz_class& base) -> mpz_class {
          return (1 + to_mpz(items[at].message) * n) *
                 plain_power(base, to_mpz(items[at].exponent), square) % square;
        };
        EXPECT_EQ(ring.value_of(element(by_table, at, ring.width())), expected(bases[0]));
        EXPECT_EQ(ring.value_of(element(by_comb, at, ring.width())), expected(bases.at(at % 2)));
      }
    });
  }
}

}  // namespace
}  // namespace fetool::bigint
