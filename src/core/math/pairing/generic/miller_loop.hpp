#pragma once

#include <algorithm>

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

// The product of the loops of all pairs, which share their squarings.
template <class C>
Fp12<C> run_loops(SecretBuffer<MillerPair<C>>& pairs) {
  static constexpr SignedDigits length(C::family == Family::bn ? 6 * Uint128{C::t_magnitude} + 2
                                                               : C::t_magnitude);
  auto f = Fp12<C>::one();
  for (const int digit : length.after_first()) {
    f = f.squared();
    for (auto& [p, q, t] : pairs) {
      f = times_line(f, double_step(t), p);
      if (digit != 0) {
        f = times_line(f, add_step<C>(t, {q.x, digit > 0 ? q.y : -q.y}), p);
      }
    }
  }
  if constexpr (C::family == Family::bn) {
    static_assert(!C::t_is_negative);
    for (auto& [p, q, t] : pairs) {
      for (const auto& closing : closing_points(q)) {
        f = times_line(f, add_step(t, closing), p);
      }
    }
  }
  return C::t_is_negative ? f.conjugate() : f;
}

#ifdef __x86_64__
// Spare lanes hold the identity.
template <class C>
Fp12<C> run_loops_in_lanes(SecretBuffer<MillerPair<C>>& pairs) {
  pairs.resize(round_up(pairs.size(), lane_count), start_pair<C>({}, {}));
  SecretBuffer<MillerPair<Lanes<C>>> wide(pairs.size() / lane_count);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    auto& [p, q, t] = wide[i / lane_count];
    set_lane(p.x, i % lane_count, pairs[i].p.x);
    set_lane(p.y, i % lane_count, pairs[i].p.y);
    set_lane(q.x, i % lane_count, pairs[i].q.x);
    set_lane(q.y, i % lane_count, pairs[i].q.y);
  }
  for (auto& [p, q, t] : wide) {
    t = {q.x, q.y, Fp2<Lanes<C>>::one()};
  }
  const Fp12<Lanes<C>> all = run_loops(wide);
  auto f = Fp12<C>::one();
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    f = f * Fp12<C>::from_coefficients([&](std::size_t k) { return get_lane(all.at(k), lane); });
  }
  return f;
}
#endif

template <class C>
Fp12<C> miller_loop(std::span<const Affine<Fp<C>>> ps, std::span<const Affine<Fp2<C>>> qs) {
  SecretBuffer<MillerPair<C>> pairs(ps.size());
  std::ranges::transform(ps, qs, pairs.begin(), start_pair<C>);
#ifdef __x86_64__
  if (ifma_in_use && pairs.size() >= least_lanes) {
    return run_loops_in_lanes(pairs);
  }
#endif
  return run_loops(pairs);
}

}  // namespace fetool::pairing
