#pragma once

#include <algorithm>
#include <functional>

#include "core/math/pairing/generic/lanes.hpp"
#include "core/math/pairing/generic/subgroup.hpp"

// Miller's loop for the optimal ate pairing. The steps are those of Aranha, Karabina, Longa,
// Gebotys and Lopez, "Faster explicit formulas for computing pairings over ordinary curves".
namespace fetool::pairing {

// The line of_y * y + of_x * x + constant = 0 on the twist.
template <class C>
struct Line {
  Fp2<C> of_y;
  Fp2<C> of_x;
  Fp2<C> constant;
};

// Doubles T, and returns the tangent at the old T.
template <class C>
[[gnu::noinline]] Line<C> double_step(Point<Fp2<C>>& t) {
  const Fp2<C> yy = t.y.squared();
  const Fp2<C> b3_zz = times<3>(times_b(t.z.squared()));
  const Fp2<C> b9_zz = times<3>(b3_zz);
  const Line<C> line{times<2>(t.y * t.z), times<-3>(t.x.squared()), yy - b3_zz};
  t = {times<2>(t.x * t.y) * (yy - b9_zz),
       (yy + b9_zz).squared() - times<3>(times<2>(b3_zz).squared()), times<4>(yy) * line.of_y};
  return line;
}

// Adds Q to T, and returns the line through both. T is neither Q nor -Q.
template <class C>
[[gnu::noinline]] Line<C> add_step(Point<Fp2<C>>& t, const Affine<Fp2<C>>& q) {
  const Fp2<C> rise = t.y - q.y * t.z;
  const Fp2<C> run = t.x - q.x * t.z;
  const Fp2<C> run_squared = run.squared();
  const Fp2<C> run_cubed = run * run_squared;
  const Fp2<C> g = t.x * run_squared;
  const Fp2<C> h = run_cubed + t.z * rise.squared() - times<2>(g);
  t = {run * h, rise * (g - h) - t.y * run_cubed, t.z * run_cubed};
  return {run, -rise, rise * q.x - run * q.y};
}

// f times the line's value at P, up to a factor that the final exponentiation removes.
template <class C>
Fp12<C> times_line(const Fp12<C>& f, const Line<C>& line, const Affine<Fp<C>>& p) {
  if constexpr (C::twist == Twist::divides) {
    return f.template times_sparse<1>(line.of_y * p.y, line.of_x * p.x, line.constant);
  } else {
    return f.template times_sparse<2>(line.constant, line.of_x * p.x, line.of_y * p.y);
  }
}

// pi(Q) and -pi^2(Q), which close the loop on a BN curve.
template <class C>
std::array<Affine<Fp2<C>>, 2> closing_points(const Affine<Fp2<C>>& q) {
  static_assert(C::twist == Twist::divides, "psi must keep z = 1");
  const auto once = psi<C>({q.x, q.y, Fp2<C>::one()});
  const auto twice = psi(once);
  return {{{once.x, once.y}, {twice.x, -twice.y}}};
}

template <class C>
struct MillerPair {
  Affine<Fp<C>> p;
  Affine<Fp2<C>> q;
  Point<Fp2<C>> t;
};

// At P = (0, 0) every line lies in a subfield, so the pairing is 1. That serves for the identity on
// either side, without a branch.
template <class C>
MillerPair<C> start_pair(const Affine<Fp<C>>& p, const Affine<Fp2<C>>& q) {
  using Twisted = Point<Fp2<C>>;
  static const Twisted generator = Twisted::generator();
  const Mask trivial = p.is_identity() | q.is_identity();
  const Twisted t = Twisted::select(trivial, generator, {q.x, q.y, generator.z});
  return {{Fp<C>::select(trivial, {}, p.x), Fp<C>::select(trivial, {}, p.y)}, {t.x, t.y}, t};
}

// The pairs in the lanes of `Wide`. Spare lanes hold the identity.
template <class C, class Wide>
SecretBuffer<MillerPair<Wide>> start_pairs(std::span<const Affine<Fp<C>>> ps,
                                           std::span<const Affine<Fp2<C>>> qs) {
  constexpr std::size_t lanes = lane_count<Wide>;
  SecretBuffer<MillerPair<Wide>> pairs(divide_up(ps.size(), lanes));
  for (std::size_t i = 0; i < pairs.size() * lanes; ++i) {
    const MillerPair<C> single = i < ps.size() ? start_pair(ps[i], qs[i]) : start_pair<C>({}, {});
    auto& [p, q, t] = pairs[i / lanes];
    set_lane(p.x, i % lanes, single.p.x);
    set_lane(p.y, i % lanes, single.p.y);
    set_lane(q.x, i % lanes, single.q.x);
    set_lane(q.y, i % lanes, single.q.y);
  }
  for (auto& [p, q, t] : pairs) {
    t = {q.x, q.y, Fp2<Wide>::one()};
  }
  return pairs;
}

// The loop's order of work. multiply(line_of) is to call line_of once on each pair, which moves its
// T and gives the line.
template <class C, class Square, class Multiply>
void walk_loop(const Square& square, const Multiply& multiply) {
  static constexpr SignedDigits length(C::family == Family::bn ? 6 * Uint128{C::t_magnitude} + 2
                                                               : C::t_magnitude);
  using LineOf = std::function<Line<C>(MillerPair<C>&)>;
  for (const int digit : length.after_first()) {
    square();
    multiply(LineOf([](MillerPair<C>& pair) { return double_step(pair.t); }));
    if (digit != 0) {
      multiply(LineOf([digit](MillerPair<C>& pair) {
        return add_step<C>(pair.t, {pair.q.x, digit > 0 ? pair.q.y : -pair.q.y});
      }));
    }
  }
  if constexpr (C::family == Family::bn) {
    static_assert(!C::t_is_negative);
    for (const std::size_t i : {0, 1}) {
      multiply(
          LineOf([i](MillerPair<C>& pair) { return add_step(pair.t, closing_points(pair.q)[i]); }));
    }
  }
}

// The product of the lanes, with the sign of the loop's length.
template <class C, class Wide>
Fp12<C> close_loop(const Fp12<Wide>& all) {
  const auto lane = [&](std::size_t i) {
    return Fp12<C>::from_coefficients([&](std::size_t k) { return get_lane(all.at(k), i); });
  };
  Fp12<C> f = lane(0);
  for (std::size_t i = 1; i < lane_count<Wide>; ++i) {
    f = f * lane(i);
  }
  return C::t_is_negative ? f.conjugate() : f;
}

// The product of the loops of all pairs, which share their squarings.
template <class C>
Fp12<C> miller_loop(std::span<const Affine<Fp<C>>> ps, std::span<const Affine<Fp2<C>>> qs) {
  return with_best_lanes<C>(ps.size(), [&]<class Wide>() {
    SecretBuffer<MillerPair<Wide>> pairs = start_pairs<C, Wide>(ps, qs);
    auto f = Fp12<Wide>::one();
    walk_loop<Wide>([&] { f = f.squared(); },
                    [&](const auto& line_of) {
                      for (MillerPair<Wide>& pair : pairs) {
                        f = times_line(f, line_of(pair), pair.p);
                      }
                    });
    return close_loop<C>(f);
  });
}

}  // namespace fetool::pairing
