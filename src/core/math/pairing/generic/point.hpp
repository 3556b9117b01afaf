#pragma once

#include "core/math/pairing/generic/fp2.hpp"

namespace fetool::pairing {

// value * b, where the curve over this field is y^2 = x^3 + b. Over Fp2 that is the twist.
template <class C>
Fp<C> times_b(const Fp<C>& value) {
  return times<C::b>(value);
}

template <class C>
Fp2<C> times_b(const Fp2<C>& value) {
  return times<C::twist_b_over_xi>(value.times_xi());
}

template <class Field>
Field curve_equation(const Field& x) {
  return x.squared() * x + times_b(Field::one());
}

// The point at infinity is (0, 0), which is on none of the curves.
template <class Field>
struct Affine {
  Field x;
  Field y;

  Mask is_identity() const { return y.is_zero(); }
};

// (x : y : z), in homogeneous coordinates. The formulas are the complete ones of Renes, Costello
// and Batina, "Complete addition formulas for prime order elliptic curves", for a = 0. They have no
// special cases on a curve of odd order, as all four here are, and so take constant time.
template <class Field>
struct Point {
  Field x;
  Field y;
  Field z;

  static Point identity() { return {{}, Field::one(), {}}; }
  static Point from_affine(const Affine<Field>& p) {
    return select(p.is_identity(), identity(), {p.x, p.y, Field::one()});
  }
  static Point generator() {
    const auto& hex = Field::Curve::generators[Field::degree - 1];
    return {Field::from_hex(hex[0]), Field::from_hex(hex[1]), Field::one()};
  }

  [[gnu::noinline]] Point operator+(const Point& q) const {
    const Field xx = x * q.x;
    const Field yy = y * q.y;
    const Field zz = z * q.z;
    const Field xy = (x + y) * (q.x + q.y) - xx - yy;
    const Field yz = (y + z) * (q.y + q.z) - yy - zz;
    const Field b3_xz = times<3>(times_b((x + z) * (q.x + q.z) - xx - zz));
    const Field b3_zz = times<3>(times_b(zz));
    const Field sum = yy + b3_zz;
    const Field difference = yy - b3_zz;
    const Field xx3 = times<3>(xx);
    return {Field::dot(xy, difference, -yz, b3_xz), Field::dot(sum, difference, xx3, b3_xz),
            Field::dot(yz, sum, xx3, xy)};
  }

  [[gnu::noinline]] Point doubled() const {
    const Field yy = y.squared();
    const Field yy8 = times<8>(yy);
    const Field b3_zz = times<3>(times_b(z.squared()));
    const Field difference = yy - times<3>(b3_zz);
    return {times<2>(difference * (x * y)), Field::dot(difference, yy + b3_zz, yy8, b3_zz),
            yy8 * (y * z)};
  }

  // A long run is a fifth quicker in Jacobian coordinates, (x / z^2, y / z^3). On a curve of odd
  // order, only the identity doubles to the identity, so it is the one special case.
  [[gnu::noinline]] Point doubled_often(std::size_t count) const {
    Point p = *this;
    if (count < 8) {
      for (; count > 0; --count) {
        p = p.doubled();
      }
      return p;
    }
    p = {x * z, times<2>(y) * z.squared(), z};  // With twice its y throughout.
    for (; count > 0; --count) {
      const Field yy = p.y.squared();
      const Field xyy = p.x * yy;
      const Field slope = times<3>(p.x.squared());
      p.x = slope.squared() - times<2>(xyy);
      p.z = p.y * p.z;
      p.y = Field::dot(slope, times<2>(xyy - p.x), yy, -yy);
    }
    const Field twice_z = times<2>(p.z);
    return select(z.is_zero(), identity(), {p.x * twice_z, p.y, p.z.squared() * twice_z});
  }

  Point operator-() const { return {x, -y, z}; }
  Point operator-(const Point& q) const { return *this + -q; }

  Mask equals(const Point& q) const {
    return (x * q.z - q.x * z).is_zero() & (y * q.z - q.y * z).is_zero();
  }
  static Point select(Mask mask, const Point& if_set, const Point& if_clear) {
    return {Field::select(mask, if_set.x, if_clear.x), Field::select(mask, if_set.y, if_clear.y),
            Field::select(mask, if_set.z, if_clear.z)};
  }
};

template <class Field>
SecretBuffer<Affine<Field>> to_affine(std::span<const Point<Field>> points) {
  SecretBuffer<Field> scales(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    scales[i] = points[i].z;
  }
  invert_all<Field>(scales);
  SecretBuffer<Affine<Field>> out(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    out[i] = {points[i].x * scales[i], points[i].y * scales[i]};
  }
  return out;
}

}  // namespace fetool::pairing
