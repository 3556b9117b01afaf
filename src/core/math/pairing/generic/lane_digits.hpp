#pragma once

#include "core/math/pairing/limbs.hpp"

namespace fetool::pairing {

// `Count` numbers side by side: eight for AVX-512 IFMA, or four for AVX2. digit[j][i] is digit j of
// lane i. It asks for no alignment, because g++ 12 does not keep that of returned values in code
// that is compiled without those instructions.
template <std::size_t L, std::size_t Count>
struct LaneDigits {
  static constexpr unsigned bits = Count == 8 ? 52 : 28;
  static constexpr std::int64_t mask = (std::int64_t{1} << bits) - 1;

  std::int64_t digit[L][Count];

  template <std::size_t N>
  constexpr void set_lane(std::size_t lane, const Limbs<N>& value) {
    for (std::size_t j = 0; j < L; ++j) {
      const std::size_t word = j * bits / 64;
      const Uint128 both = value[word] | (word + 1 < N ? Uint128{value[word + 1]} << 64 : 0);
      digit[j][lane] = static_cast<std::int64_t>(both >> (j * bits % 64)) & mask;
    }
  }

  template <std::size_t N>
  Limbs<N> lane(std::size_t index) const {
    Limbs<N> value{};
    for (std::size_t j = 0; j < L; ++j) {
      const std::size_t word = j * bits / 64;
      const Uint128 both = static_cast<Uint128>(digit[j][index]) << (j * bits % 64);
      value[word] |= static_cast<std::uint64_t>(both);
      if (word + 1 < N) {
        value[word + 1] |= static_cast<std::uint64_t>(both >> 64);
      }
    }
    return value;
  }
};

}  // namespace fetool::pairing
