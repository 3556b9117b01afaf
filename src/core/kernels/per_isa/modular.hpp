#pragma once

#include "core/kernels/kernels.hpp"
#include "core/kernels/per_isa/vector.hpp"

// Arithmetic modulo a prime p < 2^30, in every lane.
namespace fetool::kernels::FETOOL_ISA {

struct Factor {
  U32 value;
  U32 quotient;
  U32 odd_quotient;
};

FETOOL_INLINE Factor spread(Constant constant) {
  return {splat(constant.value), splat(constant.quotient), splat(constant.quotient)};
}

// From [0, 2m) to [0, m).
FETOOL_INLINE U32 reduce_once(U32 a, U32 m) {
  return min(a, a - m);
}

// From (-p, p) to [0, p).
FETOOL_INLINE U32 lift_negative(U32 a, U32 p) {
  return min(a, a + p);
}

// Shoup's multiplication. Takes any a, and gives [0, 2p).
FETOOL_INLINE U32 multiply_lazy(U32 a, const Factor& factor, U32 p) {
  const U32 quotient = high_halves(multiply_even(a, factor.quotient),
                                   multiply_even(odd_lanes(a), factor.odd_quotient));
  return a * factor.value - quotient * p;
}

// Montgomery's multiplication: a * b / 2^32, in [0, p).
FETOOL_INLINE U32 multiply_montgomery(U32 a, U32 b, U32 p, U32 inverse) {
  const U64 even = multiply_even(a, b);
  const U64 odd = multiply_even(odd_lanes(a), odd_lanes(b));
  const U64 even_multiple = multiply_even(as<U32>(multiply_even(as<U32>(even), inverse)), p);
  const U64 odd_multiple = multiply_even(as<U32>(multiply_even(as<U32>(odd), inverse)), p);
  return lift_negative(high_halves(even - even_multiple, odd - odd_multiple), p);
}

// low + high * 2^32, in [0, p).
FETOOL_INLINE U32 reduce_halves(U32 low, U32 high, const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  const U32 sum = multiply_lazy(low, spread(modulus.one), p) +
                  multiply_lazy(high, spread(modulus.two_to_32), p);
  return reduce_once(reduce_once(sum, p + p), p);
}

// A sum of products of residues in each lane, reduced only at the end.
struct ProductSum {
  // A folded sum is below 2^62 + 2^32, and each product below 2^60.
  static constexpr std::size_t terms_between_folds = 8;

  U64 even;
  U64 odd;

  FETOOL_INLINE void add(U32 a, U32 b_even, U32 b_odd) {
    even += multiply_even(a, b_even);
    odd += multiply_even(odd_lanes(a), b_odd);
  }
  FETOOL_INLINE void fold(U32 two_to_32) {
    even = (even & 0xffffffff) + multiply_even(as<U32>(even >> 32), two_to_32);
    odd = (odd & 0xffffffff) + multiply_even(as<U32>(odd >> 32), two_to_32);
  }
  // Montgomery's reduction: congruent to the sum over 2^32, and above that by at most p.
  FETOOL_INLINE U32 over_two_to_32(U32 p, U32 inverse) const {
    return high_halves(even - multiply_even(as<U32>(multiply_even(as<U32>(even), inverse)), p),
                       odd - multiply_even(as<U32>(multiply_even(as<U32>(odd), inverse)), p)) +
           p;
  }
  FETOOL_INLINE U32 reduce(const Modulus& modulus) const {
    return reduce_halves(low_halves(even, odd), high_halves(even, odd), modulus);
  }
};

}  // namespace fetool::kernels::FETOOL_ISA
