#include <random>

#include "core/math/ring/prime_ring.hpp"
#include "support/isa.hpp"

namespace fetool::kernels {
namespace {

using Words = std::vector<std::uint32_t>;
constexpr std::size_t tensor_strips = 2;
constexpr std::size_t tensor_columns = tensor_strips * lane_group;

Words slow_tensor(const Words& a, const Words& b, std::size_t pairs, std::uint64_t prime) {
  Words out(3 * tensor_columns);
  for (std::size_t column = 0; column < tensor_columns; ++column) {
    for (std::size_t term = 0; term < 4 * pairs; ++term) {
      const std::size_t at = (column / 16 * pairs + term / 4) * 32 + column % 16;
      const std::size_t i = term % 2;
      const std::size_t j = term / 2 % 2;
      std::uint32_t& sum = out[(i + j) * tensor_columns + column];
      sum = static_cast<std::uint32_t>((sum + std::uint64_t{a[at + 16 * i]} * b[at + 16 * j]) %
                                       prime);
    }
  }
  return out;
}

TEST(Tensor, EqualsPlainArithmeticOnRandomAndLargestResidues) {
  std::mt19937 generator(1);
  for (const std::uint32_t prime : {12289U, 133644289U, 1073738753U}) {
    const ring::PrimeRing ring(256, prime);
    for (const std::size_t pairs : {1, 4, 5, 256, 257, 1000}) {
      Words a(2 * pairs * tensor_columns, prime - 1);
      Words b = a;
      for (std::size_t i = 0; i < a.size() / 2; ++i) {
        a[i] = static_cast<std::uint32_t>(generator() % prime);
        b[i] = static_cast<std::uint32_t>(generator() % prime);
      }
      const Words expected = slow_tensor(a, b, pairs, prime);
      test::for_each_isa([&] {
        Words out(expected.size());
        active().tensor(out.data(), tensor_columns, a.data(), b.data(), tensor_strips, pairs,
                        ring.modulus());
        EXPECT_EQ(out, expected) << prime << " " << pairs;
      });
    }
  }
}

}  // namespace
}  // namespace fetool::kernels
