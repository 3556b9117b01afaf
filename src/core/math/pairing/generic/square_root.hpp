#pragma once

#include <bit>

#include "core/math/pairing/generic/fp2.hpp"

// Square roots in constant time.
namespace fetool::pairing {

template <class Field>
struct Root {
  Mask exists;
  Field value;
};

// 1 / sqrt(a) if a is a square, and otherwise 1 / sqrt(beta a). This is Tonelli and Shanks's method
// with every step taken, as in RFC 9380, appendix I.4. Here p - 1 = 2^s q, with q odd.
template <class C>
Root<Fp<C>> inverse_root(const Fp<C>& a) {
  using F = Fp<C>;
  constexpr int s = std::countr_zero(C::modulus.prime[0] - 1);
  constexpr auto half_q = divided(C::modulus.prime, std::uint64_t{2} << s);
  static const F beta_to_half_q = power(F::from_integer(C::beta), half_q, F::one());
  static const F beta_to_q = times<C::beta>(beta_to_half_q.squared());
  const auto order_is_at_most = [](F value, int log_order) {
    for (int i = 0; i < log_order; ++i) {
      value = value.squared();
    }
    return (value - F::one()).is_zero();
  };

  F root = power(a, half_q, F::one());
  F error = root.squared() * a;
  const Mask is_square = order_is_at_most(error, s - 1) | a.is_zero();
  root = F::select(is_square, root, root * beta_to_half_q);
  error = F::select(is_square, error, error * beta_to_q);
  F unity_root = beta_to_q;
  for (int log_order = s - 2; log_order >= 0; --log_order) {
    const Mask small = order_is_at_most(error, log_order);
    root = F::select(small, root, root * unity_root);
    unity_root = unity_root.squared();
    error = F::select(small, error, error * unity_root);
  }
  return {is_square, root};
}

template <class C>
Root<Fp<C>> square_root(const Fp<C>& a) {
  const auto [exists, inverse] = inverse_root(a);
  return {exists, inverse * a};
}

// If x^2 = a and n^2 is the norm of a, then d = (a0 + n) / 2 is either x0^2 or beta x1^2.
template <class C>
Root<Fp2<C>> square_root(const Fp2<C>& a) {
  using F = Fp<C>;
  static const F half = F::from_integer(2).inverse();
  const F either = (a.c0 + square_root(a.norm()).value) * half;
  const F d = F::select(either.is_zero(), a.c0, either);
  const auto [is_square, inverse] = inverse_root(d);
  const F first = d * inverse;
  const F second = a.c1 * half * inverse;
  const auto root = Fp2<C>::select(is_square, {first, second}, {times<C::beta>(second), first});
  return {(root.squared() - a).is_zero(), root};
}

}  // namespace fetool::pairing
