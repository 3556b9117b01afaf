#pragma once

#include <tuple>

#include "core/math/pairing/generic/montgomery.hpp"

namespace fetool::pairing {

// value * Factor, by doubling and adding.
template <int Factor, class Field>
Field times(const Field& value) {
  if constexpr (Factor < 0) {
    return -times<-Factor>(value);
  } else if constexpr (Factor == 1) {
    return value;
  } else if constexpr (Factor == 2) {
    return value + value;
  } else if constexpr (Factor % 2 == 0) {
    return times<2>(times<Factor / 2>(value));
  } else {
    return times<Factor - 1>(value) + value;
  }
}

template <class Whole, class Member, std::size_t K>
[[gnu::always_inline]] inline auto addresses_of(const std::array<const Whole*, K>& wholes,
                                                Member Whole::* member) {
  return std::apply([&](auto*... whole) { return std::array{&(whole->*member)...}; }, wholes);
}

// The prime field of the curve C; see parameters.hpp. Fp{} is zero.
template <class C>
struct Fp {
  using Curve = C;
  static constexpr std::size_t words = C::modulus.prime.size();
  static constexpr std::size_t degree = 1;
  static constexpr std::size_t encoded_size = 8 * words;
  using Number = Limbs<words>;
  static_assert(C::modulus.prime.back() < ~std::uint64_t{0} / 7, "six products are summed at once");

  Number limbs;

  static Fp one() { return {C::modulus.one}; }
  static Fp from_number(const Number& number) {
    return {multiply_modulo(C::modulus.r_squared, number, C::modulus)};
  }
  static Fp from_hex(std::string_view hex) { return from_number(limbs_from_hex<words>(hex)); }
  static Fp from_integer(int value) {
    const Fp size = from_number({static_cast<std::uint64_t>(value < 0 ? -value : value)});
    return value < 0 ? -size : size;
  }
  static Fp from_wide(ByteView bytes) { return {reduce_wide(bytes, C::modulus)}; }
  Number number() const { return multiply_modulo(limbs, Number{1}, C::modulus); }

  // Big-endian. Reading clears `canonical` unless the number is below p.
  void write(std::uint8_t* out) const { write_big_endian(number(), out); }
  static Fp read(ByteView bytes, Mask& canonical) {
    const auto value = limbs_from_big_endian<words>(bytes);
    canonical &= is_less(value, C::modulus.prime);
    return from_number(value);
  }

  Fp operator+(const Fp& b) const { return {add_modulo(limbs, b.limbs, C::modulus.prime)}; }
  Fp operator-(const Fp& b) const { return {subtract_modulo(limbs, b.limbs, C::modulus.prime)}; }
  Fp operator-() const { return Fp{} - *this; }
  Fp operator*(const Fp& b) const { return {multiply_modulo(limbs, b.limbs, C::modulus)}; }
  Fp squared() const { return *this * *this; }
  Fp inverse() const { return inverse_modulo(*this, C::modulus.prime, one()); }

  template <std::size_t K>
  static Fp dot(const std::array<const Fp*, K>& a, const std::array<const Fp*, K>& b) {
    return {sum_of_products(addresses_of(a, &Fp::limbs), addresses_of(b, &Fp::limbs), C::modulus)};
  }
  // ab + cd
  static Fp dot(const Fp& a, const Fp& b, const Fp& c, const Fp& d) {
    return dot<2>({&a, &c}, {&b, &d});
  }

  static Fp select(Mask mask, const Fp& if_set, const Fp& if_clear) {
    return {choose(mask, if_set.limbs, if_clear.limbs)};
  }
  Mask is_zero() const {
    std::uint64_t any = 0;
    for (const std::uint64_t word : limbs) {
      any |= word;
    }
    return mask_of_zero(any);
  }
  // Two ways to tell y from -y: the first is the sign in encodings, the second that of RFC 9380.
  Mask is_upper_half() const { return is_less((-*this).number(), number()); }
  Mask is_odd() const { return mask_of_bit(number()[0] & 1); }
};

// Montgomery's trick: one inversion for all. Zeros stay zero.
template <class Field>
void invert_all(std::span<Field> values) {
  SecretBuffer<Field> before(values.size());
  Field product = Field::one();
  for (std::size_t i = 0; i < values.size(); ++i) {
    before[i] = product;
    product = Field::select(values[i].is_zero(), product, product * values[i]);
  }
  product = product.inverse();
  for (std::size_t i = values.size(); i-- > 0;) {
    const Field value = values[i];
    values[i] = Field::select(value.is_zero(), value, product * before[i]);
    product = Field::select(value.is_zero(), product, product * value);
  }
}

}  // namespace fetool::pairing
