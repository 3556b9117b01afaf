// Sums of products of two-term ciphertexts.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {

void tensor(std::uint32_t* out, std::size_t stride, const std::uint32_t* a, const std::uint32_t* b,
            std::size_t strips, std::size_t pairs, const Modulus& modulus) {
  constexpr std::size_t pair_words = 2 * lane_group;
  const Modulus local = modulus;  // Or each store would force the constants to be read again.
  const U32 two_to_32 = splat(local.two_to_32.value);
  // The middle sum gains two products for each pair, and may gain 2^63 between folds.
  const std::size_t run = std::size_t{1} << (2 * __builtin_clz(local.prime) - 2);
  for (std::size_t column = 0; column < strips * lane_group; column += lanes) {
    std::size_t at = column / lane_group * pairs * pair_words + column % lane_group;
    ProductSum constant{};
    ProductSum linear{};
    ProductSum square{};
    for (std::size_t left = pairs;; left -= run) {
      for (const std::size_t end = at + (left < run ? left : run) * pair_words; at < end;
           at += pair_words) {
        const U32 a0 = load(a + at);
        const U32 a1 = load(a + at + lane_group);
        const U32 b0 = load(b + at);
        const U32 b1 = load(b + at + lane_group);
        constant.add(a0, b0, odd_lanes(b0));
        linear.add(a1, b0, odd_lanes(b0));
        linear.add(a0, b1, odd_lanes(b1));
        square.add(a1, b1, odd_lanes(b1));
      }
      if (left <= run) {
        break;
      }
      constant.fold(two_to_32);
      linear.fold(two_to_32);
      square.fold(two_to_32);
    }
    store(out + column, constant.reduce(local));
    store(out + stride + column, linear.reduce(local));
    store(out + 2 * stride + column, square.reduce(local));
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
