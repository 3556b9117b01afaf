#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/math/pairing/scalar.hpp"

namespace fetool::pairing {

// An element of one of a curve's groups, which means something only to the curve that made it.
template <std::size_t Words>
struct Element {
  Limbs<Words> words;
};

using G1 = Element<18>;
using G2 = Element<36>;
using Gt = Element<72>;

template <class Point>
using Points = SecretBuffer<Point>;

// G1 or G2. No time or address depends on a point, a scalar, a weight or a hashed message.
template <class Point>
class Group {
 public:
  virtual ~Group() = default;

  virtual Point identity() const = 0;
  virtual Point generator() const = 0;
  virtual Point add(const Point& p, const Point& q) const = 0;
  virtual Point negate(const Point& p) const = 0;
  virtual bool equal(const Point& p, const Point& q) const = 0;

  virtual Point multiply(const Point& p, const Scalar& factor) const = 0;
  // Multiplies `p` four times as fast, from a table that costs as much as six plain products.
  using FixedBase = std::function<Point(const Scalar&)>;
  virtual FixedBase fixed_base(const Point& p) const = 0;
  // The generator times each factor.
  virtual Points<Point> lift(std::span<const Scalar> factors) const = 0;
  // A sum of the points for each row of points.size() weights. No weight's magnitude passes
  // `bound`, which sets the cost.
  virtual Points<Point> weighted_sums(std::span<const Point> points,
                                      std::span<const std::int64_t> weights,
                                      std::int64_t bound) const = 0;

  // hash_to_curve of RFC 9380, with SHA-256.
  virtual Point hash(ByteView message, std::string_view domain) const = 0;

  virtual std::size_t encoded_size() const = 0;
  virtual void write(ByteWriter& out, std::span<const Point> points) const = 0;
  // The only way in from bytes. A point off the curve or outside the group is bad input.
  virtual Points<Point> read(ByteReader& in, std::size_t count) const = 0;
  // The same for `count` points from each reader. Thousands are tested for the group together,
  // which a point outside it passes with a chance below 2^-128.
  virtual std::vector<Points<Point>> read_rows(std::span<ByteReader> rows,
                                               std::size_t count) const = 0;
};

}  // namespace fetool::pairing
