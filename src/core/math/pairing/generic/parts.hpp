#pragma once

#include <cstring>
#include <memory>

#include "core/math/pairing/curve.hpp"
#include "core/math/pairing/generic/final_exponentiation.hpp"
#include "core/math/pairing/generic/miller_loop.hpp"

// The steps that Table 5 of the FENTEC report D5.3 times.
namespace fetool::pairing {

template <class Compute, class Check>
Part make_part(std::string name, Compute compute, Check check) {
  auto result = std::make_shared<decltype(compute())>();
  return {std::move(name), [=] { *result = compute(); }, [=] { return check(*result); }};
}

template <class Value>
bool same_value(const Value& a, const Value& b) {
  static_assert(std::has_unique_object_representations_v<Value>);
  return std::memcmp(&a, &b, sizeof a) == 0;
}

template <class C>
std::vector<Part> parts_of() {
  using F = Fp12<C>;
  using Twisted = Point<Fp2<C>>;
  const Affine<Fp<C>> p{Point<Fp<C>>::generator().x, Point<Fp<C>>::generator().y};
  const Twisted g = Twisted::generator();
  const Affine<Fp2<C>> q{g.x, g.y};
  const Twisted t = g.doubled();
  const Line<C> line{t.x, t.y, t.z};
  const auto loop = [p](const Affine<Fp2<C>>& at) { return miller_loop<C>({&p, 1}, {&at, 1}); };
  const F f = loop(q);
  const F e = final_exponentiation(f);
  const F e_of_double = final_exponentiation(loop(to_affine<Fp2<C>>({&t, 1})[0]));

  const auto slow_power = [](const F& base, const auto& exponent) {
    return power(base, exponent, F::one());
  };
  const auto is = [](const F& wanted) {
    return [wanted](const F& found) { return same_value(found, wanted); };
  };
  const auto is_point = [](const Twisted& wanted) {
    return [wanted](const Twisted& found) { return found.equals(wanted) != 0; };
  };
  const auto step = [t, q](bool adds) {
    return [t, q, adds] {
      Twisted moved = t;
      adds ? add_step(moved, q) : double_step(moved);
      return moved;
    };
  };
  const auto is_pairing = [e_of_double](const F& found) {
    return same_value(found * found, e_of_double) && !same_value(found, F::one());
  };
  const F e_to_t = slow_power(e, Limbs<1>{C::t_magnitude});

  std::vector<Part> parts{
      make_part(
          "Fp multiply", [p] { return p.x * p.y; },
          [p](const Fp<C>& found) { return same_value(found * p.y.inverse(), p.x); }),
      make_part(
          "Fp invert", [p] { return p.y.inverse(); },
          [p](const Fp<C>& found) { return same_value(found * p.y, Fp<C>::one()); }),
      make_part(
          "Fp12 square", [f] { return f.squared(); }, is(f * f)),
      make_part(
          "Fp12 multiply", [f, e] { return f * e; },
          [f, e](const F& found) { return same_value(found * e.conjugate(), f); }),
      make_part(
          "Fp12 invert", [f] { return f.inverse(); },
          [f](const F& found) { return same_value(found * f, F::one()); }),
      make_part(
          "Fp12 Frobenius", [f] { return f.frobenius(); }, is(slow_power(f, C::modulus.prime))),
      make_part("doubling step", step(false), is_point(t + t)),
      make_part("addition step", step(true), is_point(t + g)),
      make_part(
          "multiply by a line", [f, line, p] { return times_line(f, line, p); },
          is(f * times_line(F::one(), line, p))),
      make_part(
          "G2 Frobenius, twice", [g] { return psi(psi(g)); },
          [g](const Twisted& found) { return (psi(psi(found)) + g).equals(found) != 0; }),
      make_part(
          "Fp12 power t",
          [e] {
            return raise(SignedDigits(C::t_magnitude), e, e.conjugate(), std::mem_fn(&F::squared),
                         std::multiplies());
          },
          is(e_to_t)),
      make_part(
          "Fp12 power t, cyclotomic", [e] { return to_the_t(e); },
          is(C::t_is_negative ? e_to_t.inverse() : e_to_t)),
      make_part(
          "Miller loop", [loop, q] { return loop(q); },
          [is_pairing](const F& found) { return is_pairing(final_exponentiation(found)); }),
      make_part(
          "final exponentiation", [f] { return final_exponentiation(f); }, is_pairing),
  };
  for (Part& half : std::span(parts).last(2)) {
    half.is_brief = false;
  }
  return parts;
}

}  // namespace fetool::pairing
