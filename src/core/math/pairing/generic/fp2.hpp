#pragma once

#include "core/math/pairing/generic/fp.hpp"

namespace fetool::pairing {

// c0 + c1 u, where u^2 = beta.
template <class C>
struct Fp2 {
  using Curve = C;
  using Base = Fp<C>;
  static constexpr std::size_t degree = 2;
  static constexpr std::size_t encoded_size = 16 * C::modulus.prime.size();

  Base c0;
  Base c1;

  static Fp2 one() { return {Base::one(), {}}; }
  static Fp2 from_integer(int value) { return {Base::from_integer(value), {}}; }
  // "c0,c1"
  static Fp2 from_hex(std::string_view hex) {
    const std::size_t comma = hex.find(',');
    return {Base::from_hex(hex.substr(0, comma)), Base::from_hex(hex.substr(comma + 1))};
  }
  static Fp2 from_wide(ByteView bytes) {
    return {Base::from_wide(bytes.first(bytes.size() / 2)),
            Base::from_wide(bytes.last(bytes.size() / 2))};
  }

  // c1 comes first.
  void write(std::uint8_t* out) const {
    c1.write(out);
    c0.write(out + Base::encoded_size);
  }
  static Fp2 read(ByteView bytes, Mask& canonical) {
    return {Base::read(bytes.last(Base::encoded_size), canonical),
            Base::read(bytes.first(Base::encoded_size), canonical)};
  }

  Fp2 operator+(const Fp2& b) const { return {c0 + b.c0, c1 + b.c1}; }
  Fp2 operator-(const Fp2& b) const { return {c0 - b.c0, c1 - b.c1}; }
  Fp2 operator-() const { return {-c0, -c1}; }
  Fp2 operator*(const Base& b) const { return {c0 * b, c1 * b}; }
  [[gnu::noinline]] Fp2 operator*(const Fp2& b) const {
    return {Base::dot(c0, b.c0, c1, times<C::beta>(b.c1)), Base::dot(c0, b.c1, c1, b.c0)};
  }
  [[gnu::noinline]] Fp2 squared() const {
    if constexpr (C::beta == -1) {
      return {(c0 + c1) * (c0 - c1), (c0 + c0) * c1};
    } else {
      return {norm_with<C::beta>(), (c0 + c0) * c1};
    }
  }
  static Fp2 dot(const Fp2& a, const Fp2& b, const Fp2& c, const Fp2& d) { return a * b + c * d; }

  Fp2 conjugate() const { return {c0, -c1}; }
  Base norm() const { return norm_with<-C::beta>(); }
  Fp2 inverse() const { return conjugate() * norm().inverse(); }

  // xi is neither a square nor a cube, and builds the rest of the tower.
  [[gnu::noinline]] Fp2 times_xi() const {
    if constexpr (C::xi_is_one_plus_u) {
      static_assert(C::beta == -1);
      return {c0 - c1, c0 + c1};
    } else {
      return {times<C::beta>(c1), c0};
    }
  }

  static Fp2 select(Mask mask, const Fp2& if_set, const Fp2& if_clear) {
    return {Base::select(mask, if_set.c0, if_clear.c0), Base::select(mask, if_set.c1, if_clear.c1)};
  }
  Mask is_zero() const { return c0.is_zero() & c1.is_zero(); }
  Mask is_upper_half() const { return c1.is_upper_half() | (c1.is_zero() & c0.is_upper_half()); }
  Mask is_odd() const { return c0.is_odd() | (c0.is_zero() & c1.is_odd()); }

 private:
  template <int Factor>
  Base norm_with() const {
    return Base::dot(c0, c0, c1, times<Factor>(c1));
  }
};

// A factor that is used several times, with the multiple of it that each product needs.
template <class C>
struct Factor {
  explicit Factor(const Fp2<C>& b) : value(b), beta_c1(times<C::beta>(b.c1)) {}

  Fp2<C> value;
  Fp<C> beta_c1;
};

// ax + by + cz, with one reduction for each half. Lanes read the factors most, so callers align
// them.
template <class C>
[[gnu::noinline]] Fp2<C> dot3(const Fp2<C>& a, const Factor<C>& x, const Fp2<C>& b,
                              const Factor<C>& y, const Fp2<C>& c, const Factor<C>& z) {
  const std::array right{&a.c0, &a.c1, &b.c0, &b.c1, &c.c0, &c.c1};
  return {Fp<C>::dot({&x.value.c0, &x.beta_c1, &y.value.c0, &y.beta_c1, &z.value.c0, &z.beta_c1},
                     right),
          Fp<C>::dot({&x.value.c1, &x.value.c0, &y.value.c1, &y.value.c0, &z.value.c1, &z.value.c0},
                     right)};
}

// ax + by, likewise.
template <class C>
[[gnu::noinline]] Fp2<C> dot2(const Fp2<C>& a, const Factor<C>& x, const Fp2<C>& b,
                              const Factor<C>& y) {
  const std::array right{&a.c0, &a.c1, &b.c0, &b.c1};
  return {Fp<C>::dot({&x.value.c0, &x.beta_c1, &y.value.c0, &y.beta_c1}, right),
          Fp<C>::dot({&x.value.c1, &x.value.c0, &y.value.c1, &y.value.c0}, right)};
}

}  // namespace fetool::pairing
