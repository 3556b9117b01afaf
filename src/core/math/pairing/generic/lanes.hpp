#pragma once

#ifdef __x86_64__

#include "core/math/pairing/generic/fp2.hpp"
#include "core/math/pairing/generic/montgomery_ifma.hpp"

// Eight copies of a curve, side by side. Only the prime field is new: the tower, the points and
// Miller's loop are the same templates, and then work on eight values at a time.
namespace fetool::pairing {

using ifma::lane_count;
// Fewer values than this are quicker one by one.
constexpr std::size_t least_lanes = 3;

template <class C>
struct Lanes : C {};

// Bit i of a mask stands for lane i. Use it only while ifma_in_use.
template <class C>
struct Fp<Lanes<C>> {
  using Curve = Lanes<C>;
  static constexpr std::size_t length = divide_up(64 * Fp<C>::words, ifma::digit_bits);
  using Digits = ifma::Digits<length>;

  Digits digits;

  void set_lane(std::size_t lane, const Fp<C>& value) {
    ifma::set_lane(digits, lane, (value * change_of_radix()).limbs);
  }
  Fp<C> lane(std::size_t index) const {
    static const Fp<C> back = change_of_radix().inverse();
    return Fp<C>{ifma::get_lane<Fp<C>::words>(digits, index)} * back;
  }

  static Fp from_integer(int value) {
    Fp out;
    for (std::size_t i = 0; i < lane_count; ++i) {
      out.set_lane(i, Fp<C>::from_integer(value));
    }
    return out;
  }
  static Fp one() {
    static const Fp value = from_integer(1);
    return value;
  }

  Fp operator+(const Fp& b) const {
    return {ifma::add_modulo<length, false>(digits, b.digits, prime)};
  }
  Fp operator-(const Fp& b) const {
    return {ifma::add_modulo<length, true>(digits, b.digits, prime)};
  }
  Fp operator-() const { return {ifma::add_modulo<length, true>(zero, digits, prime)}; }
  Fp operator*(const Fp& b) const { return dot<1>({this}, {&b}); }
  Fp squared() const { return *this * *this; }
  Fp inverse() const { return inverse_modulo(*this, C::modulus.prime, one()); }

  template <std::size_t K>
  static Fp dot(const std::array<const Fp*, K>& a, const std::array<const Fp*, K>& b) {
    return {ifma::sum_of_products(addresses_of(a, &Fp::digits), addresses_of(b, &Fp::digits), prime,
                                  static_cast<std::int64_t>(C::modulus.minus_inverse))};
  }
  static Fp dot(const Fp& a, const Fp& b, const Fp& c, const Fp& d) {
    return dot<2>({&a, &c}, {&b, &d});
  }

  static Fp select(Mask mask, const Fp& if_set, const Fp& if_clear) {
    return {ifma::choose(mask, if_set.digits, if_clear.digits)};
  }
  Mask is_zero() const { return ifma::is_zero(digits); }

 private:
  static constexpr Digits zero{};
  static constexpr Digits prime = [] {
    Digits all{};
    for (std::size_t i = 0; i < lane_count; ++i) {
      ifma::set_lane(all, i, C::modulus.prime);
    }
    return all;
  }();

  // This field's R over that of Fp<C>.
  static const Fp<C>& change_of_radix() {
    static const auto ratio =
        Fp<C>::from_number({std::uint64_t{1} << (ifma::digit_bits * length - 64 * Fp<C>::words)});
    return ratio;
  }
};

template <class C>
void set_lane(Fp<Lanes<C>>& wide, std::size_t lane, const Fp<C>& single) {
  wide.set_lane(lane, single);
}

template <class C>
void set_lane(Fp2<Lanes<C>>& wide, std::size_t lane, const Fp2<C>& single) {
  wide.c0.set_lane(lane, single.c0);
  wide.c1.set_lane(lane, single.c1);
}

template <class C>
Fp<C> get_lane(const Fp<Lanes<C>>& wide, std::size_t lane) {
  return wide.lane(lane);
}

template <class C>
Fp2<C> get_lane(const Fp2<Lanes<C>>& wide, std::size_t lane) {
  return {wide.c0.lane(lane), wide.c1.lane(lane)};
}

}  // namespace fetool::pairing

#endif
