#pragma once

#include "core/math/pairing/generic/fp2.hpp"

namespace fetool::pairing {

// c0 + c1 v + c2 v^2, where v^3 = xi.
template <class C>
struct Fp6 {
  Fp2<C> c0;
  Fp2<C> c1;
  Fp2<C> c2;

  [[gnu::noinline]] Fp6 operator+(const Fp6& b) const { return {c0 + b.c0, c1 + b.c1, c2 + b.c2}; }
  [[gnu::noinline]] Fp6 operator-(const Fp6& b) const { return {c0 - b.c0, c1 - b.c1, c2 - b.c2}; }
  Fp6 operator-() const { return Fp6{} - *this; }
  Fp6 times_v() const { return {c2.times_xi(), c0, c1}; }

  [[gnu::noinline]] Fp6 operator*(const Fp6& b) const {
    alignas(64) const Factor<C> b0(b.c0);
    alignas(64) const Factor<C> b1(b.c1);
    alignas(64) const Factor<C> b2(b.c2);
    const Fp2<C> xi_c1 = c1.times_xi();
    const Fp2<C> xi_c2 = c2.times_xi();
    return {dot3(c0, b0, xi_c2, b1, xi_c1, b2), dot3(c1, b0, c0, b1, xi_c2, b2),
            dot3(c2, b0, c1, b1, c0, b2)};
  }

  Fp6 inverse() const {
    const Fp2<C> a = c0.squared() - (c1 * c2).times_xi();
    const Fp2<C> b = c2.squared().times_xi() - c0 * c1;
    const Fp2<C> c = c1.squared() - c0 * c2;
    const Fp2<C> scale = (c0 * a + (c2 * b + c1 * c).times_xi()).inverse();
    return {a * scale, b * scale, c * scale};
  }
};

// Entry k is w^(k(p - 1)), by which the Frobenius map multiplies the coefficient of w^k.
template <class C>
const std::array<Fp2<C>, 6>& frobenius_factors() {
  static const auto factors = [] {
    const auto one = Fp2<C>::one();
    std::array<Fp2<C>, 6> powers{one, power(one.times_xi(), divided(C::modulus.prime, 6), one)};
    for (std::size_t k = 2; k < powers.size(); ++k) {
      powers[k] = powers[k - 1] * powers[1];
    }
    return powers;
  }();
  return factors;
}

// c0 + c1 w, where w^2 = v.
template <class C>
struct Fp12 {
  Fp6<C> c0;
  Fp6<C> c1;

  static Fp12 one() { return {{Fp2<C>::one(), {}, {}}, {}}; }

  // The coefficient of w^k.
  const Fp2<C>& at(std::size_t k) const {
    const Fp6<C>& half = k % 2 == 0 ? c0 : c1;
    return *std::array{&half.c0, &half.c1, &half.c2}[k / 2];
  }
  template <class Coefficient>
  static Fp12 from_coefficients(Coefficient of) {
    return {{of(0), of(2), of(4)}, {of(1), of(3), of(5)}};
  }

  [[gnu::noinline]] Fp12 operator*(const Fp12& b) const {
    const Fp6<C> low = c0 * b.c0;
    const Fp6<C> high = c1 * b.c1;
    return {low + high.times_v(), (c0 + c1) * (b.c0 + b.c1) - low - high};
  }

  [[gnu::noinline]] Fp12 squared() const {
    const Fp6<C> cross = c0 * c1;
    return {(c0 + c1) * (c0 + c1.times_v()) - cross - cross.times_v(), cross + cross};
  }

  // The product with a + b w^Middle + c w^3, which is the shape of a line's value.
  template <std::size_t Middle>
  [[gnu::noinline]] Fp12 times_sparse(const Fp2<C>& a, const Fp2<C>& b, const Fp2<C>& c) const {
    alignas(64) const Factor<C> x(a);
    alignas(64) const Factor<C> y(b);
    alignas(64) const Factor<C> z(c);
    const std::array wrapped{at(3).times_xi(), at(4).times_xi(), at(5).times_xi()};
    const auto below = [&](std::size_t k, std::size_t by) -> const Fp2<C>& {
      return k >= by ? at(k - by) : wrapped[3 + k - by];
    };
    return from_coefficients(
        [&](std::size_t k) { return dot3(at(k), x, below(k, Middle), y, below(k, 3), z); });
  }

  // The product with a w^A + b w^B + w^One, for powers up to 3.
  template <std::size_t A, std::size_t B, std::size_t One>
  [[gnu::noinline]] Fp12 times_monic(const Fp2<C>& a, const Fp2<C>& b) const {
    alignas(64) const Factor<C> x(a);
    alignas(64) const Factor<C> y(b);
    const std::array wrapped{at(3).times_xi(), at(4).times_xi(), at(5).times_xi()};
    const auto below = [&](std::size_t k, std::size_t by) -> const Fp2<C>& {
      return k >= by ? at(k - by) : wrapped[3 + k - by];
    };
    return from_coefficients(
        [&](std::size_t k) { return dot2(below(k, A), x, below(k, B), y) + below(k, One); });
  }

  // The power p^6. In the cyclotomic subgroup, where pairings take their values, it is the inverse.
  Fp12 conjugate() const { return {c0, -c1}; }

  Fp12 inverse() const {
    const Fp6<C> scale = (c0 * c0 - (c1 * c1).times_v()).inverse();
    return {c0 * scale, -(c1 * scale)};
  }

  // The power p.
  [[gnu::noinline]] Fp12 frobenius() const {
    const auto& factors = frobenius_factors<C>();
    return from_coefficients([&](std::size_t k) { return at(k).conjugate() * factors[k]; });
  }

  // Only for the cyclotomic subgroup. Granger and Scott, "Faster squaring in the cyclotomic
  // subgroup of sixth degree extensions": three squarings in Fp2[w^3].
  [[gnu::noinline]] Fp12 cyclotomic_squared() const {
    const auto square = [this](std::size_t k) {
      const Fp2<C> low = at(k).squared();
      const Fp2<C> high = at(k + 3).squared();
      return std::array{low + high.times_xi(), (at(k) + at(k + 3)).squared() - low - high};
    };
    const auto minus = [](const Fp2<C>& s, const Fp2<C>& old) { return times<2>(s - old) + s; };
    const auto plus = [](const Fp2<C>& s, const Fp2<C>& old) { return times<2>(s + old) + s; };
    const auto a = square(0);
    const auto b = square(1);
    const auto c = square(2);
    return {{minus(a[0], at(0)), minus(b[0], at(2)), minus(c[0], at(4))},
            {plus(c[1].times_xi(), at(1)), plus(a[1], at(3)), plus(b[1], at(5))}};
  }
};

}  // namespace fetool::pairing
