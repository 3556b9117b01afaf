#include "core/schemes/quadratic/quadratic.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace fetool::quadratic {

using pairing::Scalar;
using pairing::Scalars;

namespace {

constexpr std::uint16_t master_purpose = 1;

void require_size(std::size_t found, std::size_t wanted) {
  if (found != wanted) {
    throw std::invalid_argument("quadratic: a value of the wrong size");
  }
}

// Appends factor * key_i + x_i * base for each i.
template <class Point>
void append_masked(Points<Point>& out, const pairing::Group<Point>& group,
                   std::span<const Point> key, const Scalar& factor, const Point& base,
                   std::span<const std::int64_t> x, std::int64_t bound_x) {
  Points<Point> points = group.weighted_sums({&base, 1}, x, bound_x);
  parallel_for(x.size(), [&](std::size_t i, std::size_t /*worker*/) {
    points[i] = group.add(points[i], group.multiply(key[i], factor));
  });
  out.insert(out.end(), points.begin(), points.end());
}

template <class Point>
Points<Point> negated(const pairing::Group<Point>& group, Points<Point> points) {
  for (Point& point : points) {
    point = group.negate(point);
  }
  return points;
}

}  // namespace

MasterKey::MasterKey(const pairing::Curve& curve, std::size_t length, const Seed& seed)
    : curve_(&curve),
      a_(curve.expand(seed, master_purpose, 0, length)),
      b_(curve.expand(seed, master_purpose, 1, length + 1)) {}

PublicKey MasterKey::public_key() const {
  return {curve_->g1().lift(a_), curve_->g2().lift(b_)};
}

FunctionKey MasterKey::derive_key(std::span<const std::int64_t> matrix) const {
  const std::size_t length = a_.size();
  require_size(matrix.size(), length * length);
  Scalars exponents = curve_->fresh_scalars(2);
  exponents[0] = exponents[1] * b_.back();
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t j = 0; j < length; ++j) {
      exponents[0] = exponents[0] + a_[i] * curve_->scalar(matrix[i * length + j]) * b_[j];
    }
  }
  return {{matrix.begin(), matrix.end()}, curve_->g1().lift(exponents)};
}

void check_public_key(const pairing::Curve& curve, const PublicKey& key) {
  const auto has_identity = [](const auto& group, const auto& points) {
    return std::ranges::any_of(points, [&](auto& p) { return group.equal(p, group.identity()); });
  };
  if (has_identity(curve.g1(), key.a) || has_identity(curve.g2(), key.b)) {
    throw bad_input("a point of the public key is the identity");
  }
}

Ciphertext encrypt(const pairing::Curve& curve, const PublicKey& key,
                   std::span<const std::int64_t> x, std::int64_t bound_x) {
  require_size(x.size(), key.a.size());
  Scalars coins = curve.fresh_scalars(5);
  const Scalar& r = coins[0];
  const Scalar& s = coins[1];
  const Scalar& t = coins[2];
  const Scalar& z = coins[3];
  const Scalar& e = coins[4] = r * s - z - t;

  const auto& g1 = curve.g1();
  const auto& g2 = curve.g2();
  Ciphertext out;
  append_masked<G1>(out.left, g1, key.a, r, g1.generator(), x, bound_x);
  append_masked<G1>(out.left, g1, key.a, t, g1.multiply(g1.generator(), s), x, bound_x);
  append_masked<G2>(out.right, g2, key.b, s, g2.generator(), x, bound_x);
  append_masked<G2>(out.right, g2, key.b, z, g2.multiply(g2.generator(), r), x, bound_x);
  out.right.push_back(g2.multiply(g2.generator(), e));
  out.right.push_back(g2.multiply(key.b.back(), e));
  return out;
}

Decryptor::Decryptor(const pairing::Curve& curve, const PublicKey& public_key,
                     const FunctionKey& key, std::int64_t bound_y)
    : curve_(&curve), bound_y_(bound_y), columns_(key.matrix.size()) {
  const std::size_t length = public_key.a.size();
  require_size(key.matrix.size(), length * length);
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t j = 0; j < length; ++j) {
      columns_[j * length + i] = key.matrix[i * length + j];
    }
  }
  fixed_left_ = curve.g1().weighted_sums(public_key.a, columns_, bound_y);
  fixed_left_.push_back(key.secret.at(0));
  fixed_left_ = negated(curve.g1(), std::move(fixed_left_));
  fixed_left_.push_back(key.secret.at(1));
  fixed_right_ = negated(curve.g2(), curve.g2().weighted_sums(std::span(public_key.b).first(length),
                                                              key.matrix, bound_y));
}

// With the ciphertext as (c, c') and (d, d', E, wE), and the key as (S1, S2):
//   cFd - aFd' - S1 E + S2 wE - c'Fb = xFx.
pairing::Gt Decryptor::evaluate(const Ciphertext& ciphertext) const {
  const std::size_t length = fixed_right_.size();
  require_size(ciphertext.left.size(), 2 * length);
  const std::span<const G1> c = ciphertext.left;
  Points<G1> left = curve_->g1().weighted_sums(c.first(length), columns_, bound_y_);
  left.insert(left.end(), fixed_left_.begin(), fixed_left_.end());
  left.insert(left.end(), c.last(length).begin(), c.last(length).end());
  Points<G2> right = ciphertext.right;
  right.insert(right.end(), fixed_right_.begin(), fixed_right_.end());
  return curve_->pair(left, right);
}

}  // namespace fetool::quadratic
