#pragma once

#include <type_traits>

#include "core/math/pairing/generic/fp2.hpp"
#include "core/math/pairing/generic/montgomery_avx2.hpp"
#include "core/math/pairing/generic/montgomery_ifma.hpp"

// Four or eight copies of a curve, side by side. Only the prime field is new: the tower, the points
// and Miller's loop are the same templates, and then work on that many values at a time.
namespace fetool::pairing {

template <class C, std::size_t Count>
struct Lanes : C {};

template <class C>
constexpr std::size_t lane_count = 1;
template <class C, std::size_t Count>
constexpr std::size_t lane_count<Lanes<C, Count>> = Count;

// Calls work.operator()<Wide>() with the form of C that is quickest for so many values, which may
// be C itself. AVX2 gains only a third, so it is no use with many lanes to spare.
template <class C, class Work>
auto with_best_lanes([[maybe_unused]] std::size_t values, const Work& work) {
#ifdef __x86_64__
  if (ifma_in_use && values >= 3) {
    return work.template operator()<Lanes<C, 8>>();
  }
  if (avx2_in_use && (values == 4 || values >= 7)) {
    return work.template operator()<Lanes<C, 4>>();
  }
#endif
  return work.template operator()<C>();
}

// A plain value is its own only lane.
template <class Value>
  requires(lane_count<typename Value::Curve> == 1)
void set_lane(Value& wide, std::size_t /*lane*/, const Value& single) {
  wide = single;
}

template <class Value>
  requires(lane_count<typename Value::Curve> == 1)
Value get_lane(const Value& wide, std::size_t /*lane*/) {
  return wide;
}

#ifdef __x86_64__
namespace wide {
using avx2::add_modulo, avx2::choose, avx2::is_zero, avx2::sum_of_products;
using ifma::add_modulo, ifma::choose, ifma::is_zero, ifma::sum_of_products;
}  // namespace wide

// Bit i of a mask stands for lane i. Use it only through with_best_lanes.
template <class C, std::size_t Count>
struct Fp<Lanes<C, Count>> {
  using Curve = Lanes<C, Count>;
  static constexpr std::size_t length = divide_up(64 * Fp<C>::words, LaneDigits<1, Count>::bits);
  using Digits = LaneDigits<length, Count>;

  Digits digits;

  void set_lane(std::size_t lane, const Fp<C>& value) {
    digits.set_lane(lane, (value * change_of_radix()).limbs);
  }
  Fp<C> lane(std::size_t index) const {
    static const Fp<C> back = change_of_radix().inverse();
    return back * Fp<C>{digits.template lane<Fp<C>::words>(index)};
  }

  static Fp from_integer(int value) {
    Fp out;
    for (std::size_t i = 0; i < Count; ++i) {
      out.set_lane(i, Fp<C>::from_integer(value));
    }
    return out;
  }
  static Fp one() {
    static const Fp value = from_integer(1);
    return value;
  }

  Fp operator+(const Fp& b) const { return {wide::add_modulo<false>(digits, b.digits, prime)}; }
  Fp operator-(const Fp& b) const { return {wide::add_modulo<true>(digits, b.digits, prime)}; }
  Fp operator-() const { return {wide::add_modulo<true>(zero, digits, prime)}; }
  Fp operator*(const Fp& b) const { return dot<1>({this}, {&b}); }
  Fp squared() const { return *this * *this; }
  Fp inverse() const { return inverse_modulo(*this, C::modulus.prime, one()); }

  template <std::size_t K>
  static Fp dot(const std::array<const Fp*, K>& a, const std::array<const Fp*, K>& b) {
    return {wide::sum_of_products(addresses_of(a, &Fp::digits), addresses_of(b, &Fp::digits), prime,
                                  minus_inverse)};
  }
  static Fp dot(const Fp& a, const Fp& b, const Fp& c, const Fp& d) {
    return dot<2>({&a, &c}, {&b, &d});
  }

  static Fp select(Mask mask, const Fp& if_set, const Fp& if_clear) {
    return {wide::choose(mask, if_set.digits, if_clear.digits)};
  }
  Mask is_zero() const { return wide::is_zero(digits, prime); }

 private:
  static constexpr auto minus_inverse = static_cast<std::int64_t>(C::modulus.minus_inverse);
  static constexpr Digits zero{};
  alignas(64) static constexpr Digits prime = [] {
    Digits all{};
    for (std::size_t i = 0; i < Count; ++i) {
      all.set_lane(i, C::modulus.prime);
    }
    return all;
  }();

  // This field's R over that of Fp<C>.
  static const Fp<C>& change_of_radix() {
    static const auto ratio =
        Fp<C>::from_number({std::uint64_t{1} << (Digits::bits * length - 64 * Fp<C>::words)});
    return ratio;
  }
};

template <class C, std::size_t Count>
void set_lane(Fp<Lanes<C, Count>>& wide, std::size_t lane, const Fp<C>& single) {
  wide.set_lane(lane, single);
}

template <class C, std::size_t Count>
void set_lane(Fp2<Lanes<C, Count>>& wide, std::size_t lane, const Fp2<C>& single) {
  wide.c0.set_lane(lane, single.c0);
  wide.c1.set_lane(lane, single.c1);
}

template <class C, std::size_t Count>
Fp<C> get_lane(const Fp<Lanes<C, Count>>& wide, std::size_t lane) {
  return wide.lane(lane);
}

template <class C, std::size_t Count>
Fp2<C> get_lane(const Fp2<Lanes<C, Count>>& wide, std::size_t lane) {
  return {wide.c0.lane(lane), wide.c1.lane(lane)};
}
#endif

}  // namespace fetool::pairing
