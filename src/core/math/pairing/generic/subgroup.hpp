#pragma once

#include <utility>

#include "core/math/pairing/generic/fp12.hpp"
#include "core/math/pairing/generic/parameters.hpp"
#include "core/math/pairing/generic/point.hpp"
#include "core/math/pairing/generic/signed_digits.hpp"

// Testing for, and mapping into, the subgroups of order r. The tests are from Scott, "A note on
// group membership tests for G1, G2 and GT on BLS pairing-friendly curves", and El Housni,
// Guillevic and Piellard, "Co-factor clearing and subgroup membership testing".
namespace fetool::pairing {

// t P, where t is the curve's parameter.
template <class Field>
Point<Field> times_t(const Point<Field>& p) {
  using C = Field::Curve;
  static constexpr SignedDigits digits(C::t_magnitude);
  Point<Field> product = p;
  std::size_t doublings = 0;
  for (const int digit : digits.after_first()) {
    ++doublings;
    if (digit != 0) {
      product = product.doubled_often(std::exchange(doublings, 0)) + (digit > 0 ? p : -p);
    }
  }
  product = product.doubled_often(doublings);
  return C::t_is_negative ? -product : product;
}

// The Frobenius map, carried over to the twist. On G2 it is multiplication by p.
template <class C>
Point<Fp2<C>> psi(const Point<Fp2<C>>& q) {
  const auto& factors = frobenius_factors<C>();
  if constexpr (C::twist == Twist::divides) {
    return {q.x.conjugate() * factors[2], q.y.conjugate() * factors[3], q.z.conjugate()};
  } else {
    return {q.x.conjugate() * factors[1], q.y.conjugate(), q.z.conjugate() * factors[3]};
  }
}

// The point must be on the curve.
template <class C>
Mask in_subgroup(const Point<Fp<C>>& p) {
  if constexpr (C::family == Family::bn) {
    return ~Mask{0};  // The whole curve has order r.
  } else {
    // The cube root of unity for which (x, y) -> (root x, y) is multiplication by -t^2 on G1.
    static const Fp<C> root = frobenius_factors<C>()[2].norm();
    return times_t(times_t(p)).equals({p.x * root, -p.y, p.z});
  }
}

// Modulo r, p is 6t^2 on a BN curve and t on a BLS12 curve.
template <class C>
Mask in_subgroup(const Point<Fp2<C>>& q) {
  if constexpr (C::family == Family::bn) {
    return psi(q).equals(times_t(times_t((q.doubled() + q).doubled())));
  } else {
    return psi(q).equals(times_t(q));
  }
}

template <class C>
Point<Fp<C>> clear_cofactor(const Point<Fp<C>>& p) {
  if constexpr (C::family == Family::bn) {
    return p;
  } else {
    return p - times_t(p);  // RFC 9380, section 8.8.1.
  }
}

template <class C>
Point<Fp2<C>> clear_cofactor(const Point<Fp2<C>>& q) {
  const auto tq = times_t(q);
  if constexpr (C::family == Family::bn) {
    // Fuentes-Castaneda, Knapp and Rodriguez-Henriquez, "Faster hashing to G2".
    return tq + psi(tq.doubled() + tq + psi(tq + psi(q)));
  } else {
    // RFC 9380, appendix G.3.
    const auto sum = tq + psi(q);
    return times_t(sum) - sum - q + psi(psi(q.doubled()));
  }
}

}  // namespace fetool::pairing
