#pragma once

#include <functional>

#include "core/math/pairing/generic/fp12.hpp"
#include "core/math/pairing/generic/parameters.hpp"
#include "core/math/pairing/generic/signed_digits.hpp"

namespace fetool::pairing {

// For f in the cyclotomic subgroup and a public exponent.
template <class C>
Fp12<C> cyclotomic_power(const Fp12<C>& f, const SignedDigits& exponent) {
  return raise(exponent, f, f.conjugate(), std::mem_fn(&Fp12<C>::cyclotomic_squared),
               std::multiplies());
}

template <class C>
Fp12<C> to_the_t(const Fp12<C>& f) {
  static constexpr SignedDigits digits(C::t_magnitude);
  const Fp12<C> result = cyclotomic_power(f, digits);
  return C::t_is_negative ? result.conjugate() : result;
}

// The power (p^4 - p^2 + 1) / r, by the addition chain of Scott, Benger, Charlemagne, Dominguez
// Perez and Kachisa, "On the final exponentiation for calculating pairings".
template <class C>
  requires(C::family == Family::bn)
Fp12<C> hard_part(const Fp12<C>& f) {
  const Fp12<C> ft = to_the_t(f);
  const Fp12<C> ftt = to_the_t(ft);
  const Fp12<C> fttt = to_the_t(ftt);
  const Fp12<C> fttp = ftt.frobenius();
  const Fp12<C> y0 = (f * (f * f.frobenius()).frobenius()).frobenius();
  const Fp12<C> y4 = (ft * fttp).conjugate();
  const Fp12<C> y6 = (fttt * fttt.frobenius()).conjugate();

  Fp12<C> a = y6.cyclotomic_squared() * y4 * ftt.conjugate();
  Fp12<C> b = a * (ft.frobenius() * ftt).conjugate();
  a = a * fttp.frobenius();
  b = (b.cyclotomic_squared() * a).cyclotomic_squared();
  return (b * f.conjugate()).cyclotomic_squared() * b * y0;
}

// Three times that exponent, which is (t - 1)^2 (t + p)(t^2 + p^2 - 1) + 3. Hayashida, Hayasaka and
// Teruya, "Efficient final exponentiation via cyclotomic structure for pairings".
template <class C>
  requires(C::family == Family::bls12)
Fp12<C> hard_part(const Fp12<C>& f) {
  const Fp12<C> a = to_the_t(f) * f.conjugate();
  const Fp12<C> b = to_the_t(a) * a.conjugate();
  const Fp12<C> c = to_the_t(b) * b.frobenius();
  return to_the_t(to_the_t(c)) * c.frobenius().frobenius() * c.conjugate() *
         f.cyclotomic_squared() * f;
}

template <class C>
Fp12<C> final_exponentiation(const Fp12<C>& f) {
  const Fp12<C> unitary = f.conjugate() * f.inverse();
  return hard_part(unitary.frobenius().frobenius() * unitary);
}

}  // namespace fetool::pairing
