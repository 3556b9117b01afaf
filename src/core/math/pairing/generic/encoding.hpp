#pragma once

#include <algorithm>

#include "core/base/declassify.hpp"
#include "core/base/error.hpp"
#include "core/math/pairing/generic/lanes.hpp"
#include "core/math/pairing/generic/square_root.hpp"
#include "core/math/pairing/generic/subgroup.hpp"

// Compressed points: x in big-endian order, with flags in the spare bits of the first byte. For
// BLS12-381 this is the Zcash encoding. Every point has exactly one.
namespace fetool::pairing {

template <class Field>
void encode_point(const Affine<Field>& p, std::uint8_t* out) {
  constexpr PointFlags flags = Field::Curve::flags;
  p.x.write(out);
  out[0] |= static_cast<std::uint8_t>(flags.compressed | (flags.infinity & p.is_identity()) |
                                      (flags.upper_half & p.y.is_upper_half()));
}

// What an x leads to, in each lane.
template <class Field>
struct Solution {
  Mask on_curve;
  Mask in_subgroup;
  Field y;  // Or its negative.
};

// Whether the test for the subgroup is made point by point, or left to the caller.
enum class Subgroup { test, leave };

template <class Field>
Solution<Field> solve_for_y(const Field& x, Subgroup subgroup) {
  const auto [on_curve, y] = square_root(curve_equation(x));
  return {on_curve,
          subgroup == Subgroup::test ? in_subgroup(Point<Field>{x, y, Field::one()}) : ~Mask{0}, y};
}

constexpr std::size_t decoding_batch = 8;

template <template <class> class Field, class C>
void solve_batch(std::span<const Point<Field<C>>> points, std::span<Solution<Field<C>>> out,
                 Subgroup subgroup) {
  with_best_lanes<C>(points.size(), [&]<class Wide>() {
    for (std::size_t first = 0; first < points.size(); first += lane_count<Wide>) {
      const std::size_t count = std::min(lane_count<Wide>, points.size() - first);
      Field<Wide> x{};
      for (std::size_t i = 0; i < count; ++i) {
        set_lane(x, i, points[first + i].x);
      }
      const auto all = solve_for_y(x, subgroup);
      for (std::size_t i = 0; i < count; ++i) {
        out[first + i] = {mask_of_bit(all.on_curve >> i & 1), mask_of_bit(all.in_subgroup >> i & 1),
                          get_lane(all.y, i)};
      }
    }
  });
}

// The x of an encoding, which must be the only one of its point.
template <class Field>
Field decode_x(ByteView encoded) {
  constexpr PointFlags flags = Field::Curve::flags;
  SecretArray<Field::encoded_size> bytes;
  std::ranges::copy(encoded, bytes.begin());
  bytes[0] &= static_cast<std::uint8_t>(~(flags.compressed | flags.infinity | flags.upper_half));
  Mask canonical = mask_of_zero(~encoded[0] & flags.compressed);
  const Field x = Field::read(bytes, canonical);
  canonical &= mask_of_zero(encoded[0] & flags.infinity) |
               (x.is_zero() & mask_of_zero(encoded[0] & flags.upper_half));
  if (declassified(canonical) == 0) {
    throw bad_input("a point is not in compressed form");
  }
  return x;
}

// Up to decoding_batch points. Branches only on whether they are valid.
template <class Field>
void decode_points(ByteView encoded, std::span<Point<Field>> out, Subgroup subgroup) {
  constexpr PointFlags flags = Field::Curve::flags;
  constexpr std::size_t size = Field::encoded_size;
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i].x = decode_x<Field>(encoded.subspan(i * size, size));
  }
  SecretBuffer<Solution<Field>> solutions(out.size());
  solve_batch(std::span<const Point<Field>>(out), std::span(solutions), subgroup);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Solution<Field>& found = solutions[i];
    const Mask infinity = ~mask_of_zero(encoded[i * size] & flags.infinity);
    if (declassified(found.on_curve | infinity) == 0) {
      throw bad_input("a point is not on the curve");
    }
    if (declassified(found.in_subgroup | infinity) == 0) {
      throw bad_input("a point is outside the subgroup of prime order");
    }
    const Mask upper_half = ~mask_of_zero(encoded[i * size] & flags.upper_half);
    const Field y = Field::select(found.y.is_upper_half() ^ upper_half, -found.y, found.y);
    out[i] = Point<Field>::select(infinity, Point<Field>::identity(), {out[i].x, y, Field::one()});
  }
}

}  // namespace fetool::pairing
