#pragma once

#include "core/math/pairing/generic/expand_message.hpp"
#include "core/math/pairing/generic/isogenies.hpp"
#include "core/math/pairing/generic/square_root.hpp"
#include "core/math/pairing/generic/subgroup.hpp"

// hash_to_curve of RFC 9380. BLS12-381 uses the suites of its section 8.8. The BN curve has no
// suite, and uses the map that the RFC gives for any curve.
namespace fetool::pairing {

// The first candidate for x that lies on the curve y^2 = equation(x), with the sign of u.
template <class Field, class Equation>
Affine<Field> first_on_curve(std::initializer_list<Field> candidates, Equation equation,
                             const Field& u) {
  Affine<Field> p{};
  Mask found = 0;
  for (const Field& x : candidates) {
    const auto [exists, y] = square_root(equation(x));
    p = {Field::select(found, p.x, x), Field::select(found, p.y, y)};
    found |= exists;
  }
  return {p.x, Field::select(p.y.is_odd() ^ u.is_odd(), -p.y, p.y)};
}

// Section 6.6.1: Shallue and van de Woestijne's map.
template <class Field>
Point<Field> map_by_svdw(const Field& u) {
  static const Field z = Field::from_integer(Field::Curve::svdw_z[Field::degree - 1]);
  static const Field g = curve_equation(z);
  static const Field middle = -z * Field::from_integer(2).inverse();
  static const Field slope = times<3>(z.squared());
  static const Field root = [] {
    const Field either = square_root(-g * slope).value;
    return Field::select(either.is_odd(), -either, either);
  }();
  static const Field scale = times<-4>(g) * slope.inverse();

  const Field plus = Field::one() + u.squared() * g;
  const Field minus = Field::one() - u.squared() * g;
  const Field inverse = (plus * minus).inverse();
  const Field offset = u * minus * inverse * root;
  const Field last = z + scale * (plus.squared() * inverse).squared();
  return Point<Field>::from_affine(
      first_on_curve({middle - offset, middle + offset, last}, curve_equation<Field>, u));
}

// Section 6.6.3: the simplified SWU map to a curve with a != 0, and an isogeny back.
template <class Field>
Point<Field> map_by_sswu(const Field& u) {
  const Isogeny& isogeny = bls12_381_isogenies[Field::degree - 1];
  const Field a = Field::from_hex(isogeny.a);
  const Field b = Field::from_hex(isogeny.b);
  const Field z = -Field::from_hex(isogeny.minus_z);

  const Field zuu = z * u.squared();
  const Field sum = zuu.squared() + zuu;
  const Field x = b * (sum + Field::one()) * (a * Field::select(sum.is_zero(), z, -sum)).inverse();
  const Affine<Field> p =
      first_on_curve({x, zuu * x}, [&](const Field& at) { return (at.squared() + a) * at + b; }, u);

  const auto evaluate = [&](std::span<const std::string_view> coefficients) {
    Field value{};
    for (const std::string_view hex : coefficients) {
      value = value * p.x + Field::from_hex(hex);
    }
    return value;
  };
  // The denominators are the square and the cube of the kernel's polynomial.
  const Field kernel = evaluate(isogeny.kernel);
  return Point<Field>::select(kernel.is_zero(), Point<Field>::identity(),
                              {evaluate(isogeny.x_numerator) * kernel,
                               evaluate(isogeny.y_numerator) * p.y, kernel.squared() * kernel});
}

template <class Field>
Point<Field> hash_to_curve(ByteView message, std::string_view domain) {
  // Sixteen spare bytes make each residue uniform to within 2^-128.
  constexpr std::size_t size = Field::encoded_size + 16 * Field::degree;
  const SecretBytes bytes = expand_message(message, domain, 2 * size);
  const auto map = [&](std::size_t index) {
    const Field u = Field::from_wide(ByteView(bytes).subspan(index * size, size));
    if constexpr (std::is_same_v<typename Field::Curve, Bls12Curve381>) {
      return map_by_sswu(u);
    } else {
      return map_by_svdw(u);
    }
  };
  return clear_cofactor(map(0) + map(1));
}

}  // namespace fetool::pairing
