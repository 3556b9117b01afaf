#include "core/math/ring/short_product.hpp"

#include <random>

#include "core/math/ring/prime_ring.hpp"
#include "support/isa.hpp"

namespace fetool::ring {
namespace {

// The first three rows are at the bounds, where the sums come nearest to overflowing.
void expect_plain_sums(std::size_t degree, std::int64_t largest_w, std::int16_t largest_small,
                       std::size_t count, bool w_is_random) {
  std::mt19937_64 generator(count);
  const auto within = [&](std::int64_t bound) {
    return std::uniform_int_distribution(-bound, bound)(generator);
  };
  std::vector<std::int64_t> w(degree, largest_w);
  std::vector<std::int16_t> small(kernels::sliding_rows * degree, largest_small);
  for (std::size_t k = 0; k < degree; ++k) {
    w[k] = w_is_random ? within(largest_w) : largest_w;
    small[degree + k] = static_cast<std::int16_t>(-largest_small);
    small[2 * degree + k] = small[k % 2 * degree];
    small[3 * degree + k] = static_cast<std::int16_t>(within(largest_small));
  }
  std::vector<std::int64_t> expected(kernels::sliding_rows * count, 5);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (std::size_t k = 0, j = i % count; k < degree; ++k) {
      expected[i] += small[i / count * degree + k] * (k <= j ? w[j - k] : -w[degree + j - k]);
    }
  }
  test::for_each_isa([&] {
    std::vector<std::int64_t> sums(expected.size(), 5);
    ShortProduct(w, largest_w, largest_small, count).add_to(sums, small);
    EXPECT_EQ(sums, expected) << degree << " " << largest_w << " " << count;
  });
}

TEST(ShortProduct, GivesThePlainSums) {
  for (const bool w_is_random : {false, true}) {
    expect_plain_sums(256, 1, 1, 1, w_is_random);
    expect_plain_sums(256, (1 << 14) - 1, 8192, 96, w_is_random);
    expect_plain_sums(4096, (1 << 29) - 1, 2304, 31, w_is_random);
    expect_plain_sums(4096, (1 << 29) - (1 << 14), 2304, 2, w_is_random);
    expect_plain_sums(32768, (std::int64_t{1} << 32) - 1, 8192, 3, w_is_random);
  }
}

TEST(ShortProduct, DeclinesWhatCouldOverflow) {
  EXPECT_FALSE(ShortProduct::fits(32768, std::int64_t{1} << 32, 8192, 3));
  EXPECT_FALSE(ShortProduct::fits(256, 1, 8193, 3));
  EXPECT_FALSE(ShortProduct::fits(256, 1, 1, 97));
}

TEST(Ring, ANoisyMessageIsItsPlainSumAtEveryExtreme) {
  std::vector<std::int64_t> noise;
  std::vector<std::int32_t> messages;
  for (const std::int64_t value : {-largest_reducible, -1L, 0L, 1L, 0xffffffffL, 1L << 32,
                                   -123456789012345L, largest_reducible}) {
    for (const std::int32_t message : {INT32_MIN, -1, 0, 1, 77777, INT32_MAX}) {
      noise.push_back(value);
      messages.push_back(message);
    }
  }
  for (const std::uint32_t prime : {12289U, 786433U, 536813569U, 1073479681U}) {
    const PrimeRing ring(256, prime);
    for (std::uint32_t trial = 0; trial < 200; ++trial) {
      const std::uint32_t scale = trial == 1 ? prime - 1 : trial * 2654435761U % prime;
      const std::vector<std::uint32_t> masks(noise.size(), trial % 3 * (2 * prime - 1) / 2);
      std::vector<std::uint32_t> expected;
      for (std::size_t i = 0; i < noise.size(); ++i) {
        const Int128 sum = Int128{messages[i]} * scale + noise[i] + masks[i];
        expected.push_back(static_cast<std::uint32_t>((sum % prime + prime) % prime));
      }
      test::for_each_isa([&] {
        std::vector<std::uint32_t> out(noise.size());
        kernels::active().add_noisy_message(out.data(), masks.data(), noise.data(), messages.data(),
                                            ring.constant(scale), out.size(), ring.modulus());
        ASSERT_EQ(out, expected) << prime << " " << scale;
      });
    }
  }
}

}  // namespace
}  // namespace fetool::ring
