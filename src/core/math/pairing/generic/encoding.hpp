#pragma once

#include <algorithm>

#include "core/base/error.hpp"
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

// Branches only on whether the point is valid.
template <class Field>
Point<Field> decode_point(ByteView encoded) {
  constexpr PointFlags flags = Field::Curve::flags;
  SecretArray<Field::encoded_size> bytes;
  std::ranges::copy(encoded, bytes.begin());
  const Mask infinity = ~mask_of_zero(bytes[0] & flags.infinity);
  const Mask upper_half = ~mask_of_zero(bytes[0] & flags.upper_half);
  Mask canonical = mask_of_zero(~bytes[0] & flags.compressed);
  bytes[0] &= static_cast<std::uint8_t>(~(flags.compressed | flags.infinity | flags.upper_half));

  const Field x = Field::read(bytes, canonical);
  canonical &= ~infinity | (x.is_zero() & ~upper_half);
  if (canonical == 0) {
    throw bad_input("a point is not in compressed form");
  }
  const auto [on_curve, root] = square_root(curve_equation(x));
  if ((on_curve | infinity) == 0) {
    throw bad_input("a point is not on the curve");
  }
  const Field y = Field::select(root.is_upper_half() ^ upper_half, -root, root);
  const auto p = Point<Field>::select(infinity, Point<Field>::identity(), {x, y, Field::one()});
  if (in_subgroup(p) == 0) {
    throw bad_input("a point is outside the subgroup of prime order");
  }
  return p;
}

}  // namespace fetool::pairing
