#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/memory.hpp"

namespace fetool::pairing {

// An unsigned number, lowest word first.
template <std::size_t N>
using Limbs = std::array<std::uint64_t, N>;

// A truth value that may be secret: all ones or all zeros, and never branched on.
using Mask = std::uint64_t;

inline Mask mask_of_bit(std::uint64_t bit) {
  Mask mask = 0 - bit;
  asm("" : "+r"(mask));  // Hides from the compiler that there are only two cases.
  return mask;
}

inline Mask mask_of_zero(std::uint64_t word) {
  return mask_of_bit((~word & (word - 1)) >> 63);
}

template <std::size_t N>
Limbs<N> choose(Mask mask, const Limbs<N>& if_set, const Limbs<N>& if_clear) {
  Limbs<N> out;
#pragma GCC unroll 6
  for (std::size_t i = 0; i < N; ++i) {
    out[i] = (if_set[i] & mask) | (if_clear[i] & ~mask);
  }
  return out;
}

// Returns the carry.
template <std::size_t N>
constexpr std::uint64_t add_in_place(Limbs<N>& a, const Limbs<N>& b) {
  std::uint64_t carry = 0;
#pragma GCC unroll 6
  for (std::size_t i = 0; i < N; ++i) {
    const Uint128 sum = Uint128{a[i]} + b[i] + carry;
    a[i] = static_cast<std::uint64_t>(sum);
    carry = static_cast<std::uint64_t>(sum >> 64);
  }
  return carry;
}

// Returns the borrow.
template <std::size_t N>
constexpr std::uint64_t subtract_in_place(Limbs<N>& a, const Limbs<N>& b) {
  std::uint64_t borrow = 0;
#pragma GCC unroll 6
  for (std::size_t i = 0; i < N; ++i) {
    const Uint128 difference = Uint128{a[i]} - b[i] - borrow;
    a[i] = static_cast<std::uint64_t>(difference);
    borrow = static_cast<std::uint64_t>(difference >> 127);
  }
  return borrow;
}

template <std::size_t N>
Mask is_less(Limbs<N> a, const Limbs<N>& b) {
  return mask_of_bit(subtract_in_place(a, b));
}

// For public numbers. Rounds down.
template <std::size_t N>
constexpr Limbs<N> divided(Limbs<N> value, std::uint64_t divisor) {
  Uint128 rest = 0;
  for (std::size_t i = N; i-- > 0;) {
    rest = (rest << 64) | value[i];
    value[i] = static_cast<std::uint64_t>(rest / divisor);
    rest %= divisor;
  }
  return value;
}

// Bits 4 * index to 4 * index + 3.
template <std::size_t N>
constexpr std::uint64_t nibble(const Limbs<N>& value, std::size_t index) {
  return (value[index / 16] >> (4 * (index % 16))) & 15;
}

// For constants, in lower case.
template <std::size_t N>
constexpr Limbs<N> limbs_from_hex(std::string_view hex) {
  Limbs<N> out{};
  for (std::size_t i = 0; i < hex.size(); ++i) {
    const char digit = hex[hex.size() - 1 - i];
    out[i / 16] |= static_cast<std::uint64_t>(digit <= '9' ? digit - '0' : digit - 'a' + 10)
                   << (4 * (i % 16));
  }
  return out;
}

// At most 8N bytes.
template <std::size_t N>
Limbs<N> limbs_from_big_endian(ByteView bytes) {
  Limbs<N> out{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    out[i / 8] |= std::uint64_t{bytes[bytes.size() - 1 - i]} << (8 * (i % 8));
  }
  return out;
}

template <std::size_t N>
void write_big_endian(const Limbs<N>& value, std::uint8_t* out) {
  for (std::size_t i = 0; i < 8 * N; ++i) {
    out[8 * N - 1 - i] = static_cast<std::uint8_t>(value[i / 8] >> (8 * (i % 8)));
  }
}

// A prime below R / 2, with what Montgomery's multiplication needs. R is 2^(64N).
template <std::size_t N>
struct Modulus {
  constexpr explicit Modulus(std::string_view hex) : prime(limbs_from_hex<N>(hex)) {
    for (int step = 0; step < 6; ++step) {  // Newton's iteration doubles the bits that are right.
      minus_inverse *= 2 + prime[0] * minus_inverse;
    }
    one = times_r(Limbs<N>{1});
    r_squared = times_r(one);
    r_cubed = times_r(r_squared);
  }

  Limbs<N> prime;
  std::uint64_t minus_inverse = ~std::uint64_t{0};  // -1 / prime, modulo 2^64.
  Limbs<N> one{};                                   // R, modulo the prime.
  Limbs<N> r_squared{};
  Limbs<N> r_cubed{};

 private:
  constexpr Limbs<N> times_r(Limbs<N> value) const {
    for (std::size_t bit = 0; bit < 64 * N; ++bit) {
      add_in_place(value, Limbs<N>(value));
      if (subtract_in_place(value, prime) != 0) {
        add_in_place(value, prime);
      }
    }
    return value;
  }
};

}  // namespace fetool::pairing
