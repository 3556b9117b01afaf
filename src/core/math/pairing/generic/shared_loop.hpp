#pragma once

#include "core/math/pairing/generic/miller_loop.hpp"

// Miller's loop for many rows of points P against one row of points Q. A step's lines depend only
// on the Q, so they are found once for all rows, and scaled so that one coefficient is 1. That is
// the precomputation of Costello and Stebila, "Fixed argument pairings", with nothing stored.
namespace fetool::pairing {

// A line over its coefficient of y, and a point over its y.
template <class C>
struct MonicLine {
  Fp2<C> of_x;
  Fp2<C> constant;
};

template <class C>
struct ScaledPoint {
  Fp<C> x;
  Fp<C> one;
};

template <class C>
Fp12<C> times_line(const Fp12<C>& f, const MonicLine<C>& line, const ScaledPoint<C>& p) {
  if constexpr (C::twist == Twist::divides) {
    return f.template times_monic<1, 3, 0>(line.of_x * p.x, line.constant * p.one);
  } else {
    return f.template times_monic<2, 0, 3>(line.of_x * p.x, line.constant * p.one);
  }
}

// The identity becomes (0, 0), where every line lies in a subfield. So does a P whose Q is the
// identity, and so do spare lanes.
template <class C, class Wide>
SecretBuffer<ScaledPoint<Wide>> scale_points(std::span<const Point<Fp<C>>> ps,
                                             std::span<const Affine<Fp2<C>>> qs) {
  constexpr std::size_t lanes = lane_count<Wide>;
  SecretBuffer<Fp<C>> scales(ps.size());
  for (std::size_t i = 0; i < ps.size(); ++i) {
    scales[i] = Fp<C>::select(qs[i].is_identity(), {}, ps[i].y);
  }
  invert_all<Fp<C>>(scales);
  SecretBuffer<ScaledPoint<Wide>> scaled(divide_up(ps.size(), lanes), ScaledPoint<Wide>{});
  for (std::size_t i = 0; i < ps.size(); ++i) {
    set_lane(scaled[i / lanes].x, i % lanes, ps[i].x * scales[i]);
    set_lane(scaled[i / lanes].one, i % lanes, ps[i].z * scales[i]);
  }
  return scaled;
}

// `rows` holds the rows one after another, each as long as `qs`.
template <class C, class Wide>
SecretBuffer<Fp12<C>> shared_loops(std::span<const Point<Fp<C>>> rows,
                                   std::span<const Affine<Fp2<C>>> qs) {
  std::vector<SecretBuffer<ScaledPoint<Wide>>> points;
  for (std::size_t first = 0; first < rows.size(); first += qs.size()) {
    points.push_back(scale_points<C, Wide>(rows.subspan(first, qs.size()), qs));
  }
  // Only the Q of these pairs matter, with the generator for the identity.
  const SecretBuffer<Affine<Fp<C>>> ones(qs.size(), {Fp<C>::one(), Fp<C>::one()});
  SecretBuffer<MillerPair<Wide>> pairs = start_pairs<C, Wide>(ones, qs);

  SecretBuffer<Fp12<Wide>> products(points.size(), Fp12<Wide>::one());
  SecretBuffer<MonicLine<Wide>> lines(pairs.size());
  SecretBuffer<Fp2<Wide>> scales(pairs.size());
  const auto square = [&] {
    for (Fp12<Wide>& f : products) {
      f = f.squared();
    }
  };
  walk_loop<Wide>(square, [&](const auto& line_of) {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const Line<Wide> line = line_of(pairs[i]);
      lines[i] = {line.of_x, line.constant};
      scales[i] = line.of_y;
    }
    invert_all<Fp2<Wide>>(scales);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      lines[i] = {lines[i].of_x * scales[i], lines[i].constant * scales[i]};
    }
    for (std::size_t row = 0; row < points.size(); ++row) {
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        products[row] = times_line(products[row], lines[i], points[row][i]);
      }
    }
  });
  SecretBuffer<Fp12<C>> loops(products.size());
  std::ranges::transform(products, loops.begin(), close_loop<C, Wide>);
  return loops;
}

}  // namespace fetool::pairing
