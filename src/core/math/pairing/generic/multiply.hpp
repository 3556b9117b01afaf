#pragma once

#include <bit>
#include <vector>

#include "core/math/pairing/generic/point.hpp"

// Multiplication of points by secret numbers, four bits at a time. Every digit costs one scan of a
// whole table and one addition, so neither time nor addresses depend on the number.
namespace fetool::pairing {

// 0P, 1P, ..., 15P
template <class Field>
class Multiples {
 public:
  Multiples() = default;
  explicit Multiples(const Point<Field>& p) {
    points_[0] = Point<Field>::identity();
    points_[1] = p;
    for (std::size_t i = 2; i < points_.size(); ++i) {
      points_[i] = i % 2 == 0 ? points_[i / 2].doubled() : points_[i - 1] + p;
    }
  }

  [[gnu::noinline]] Point<Field> operator[](std::uint64_t digit) const {
    using Words = Limbs<sizeof(Point<Field>) / 8>;
    Words found{};
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const Mask wanted = mask_of_zero(i ^ digit);
      const auto words = std::bit_cast<Words>(points_[i]);
#pragma GCC unroll 36
      for (std::size_t j = 0; j < words.size(); ++j) {
        found[j] |= words[j] & wanted;
      }
    }
    return std::bit_cast<Point<Field>>(found);
  }

 private:
  std::array<Point<Field>, 16> points_;
};

template <class Field>
Point<Field> times_16(const Point<Field>& p) {
  return p.doubled().doubled().doubled().doubled();
}

constexpr std::size_t scalar_digits = 64;

template <class Field>
Point<Field> secret_multiple(const Point<Field>& p, const Limbs<4>& factor) {
  const Multiples<Field> table(p);
  Point<Field> sum = table[nibble(factor, scalar_digits - 1)];
  for (std::size_t index = scalar_digits - 1; index-- > 0;) {
    sum = times_16(sum) + table[nibble(factor, index)];
  }
  return sum;
}

// The sum of weights[i] * P_i, where each weight has at most `digits` digits. The points share
// their doublings, as in Straus's method.
template <class Field>
Point<Field> weighted_sum(std::span<const Multiples<Field>> tables,
                          std::span<const std::int64_t> weights, std::size_t digits) {
  auto sum = Point<Field>::identity();
  for (std::size_t index = digits; index-- > 0;) {
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const auto weight = static_cast<std::uint64_t>(weights[i]);
      const Mask negative = mask_of_bit(weight >> 63);
      Point<Field> term = tables[i][nibble<1>({(weight ^ negative) - negative}, index)];
      term.y = Field::select(negative, -term.y, term.y);
      sum = sum + term;
    }
    if (index > 0) {
      sum = times_16(sum);
    }
  }
  return sum;
}

// A table for each digit's place, so that a multiple of P needs no doublings.
template <class Field>
class Comb {
 public:
  explicit Comb(Point<Field> p) {
    places_.reserve(scalar_digits);
    for (std::size_t index = 0; index < scalar_digits; ++index) {
      places_.emplace_back(p);
      p = places_.back()[8].doubled();
    }
  }

  Point<Field> multiple(const Limbs<4>& factor) const {
    Point<Field> sum = places_[0][nibble(factor, 0)];
    for (std::size_t index = 1; index < scalar_digits; ++index) {
      sum = sum + places_[index][nibble(factor, index)];
    }
    return sum;
  }

 private:
  std::vector<Multiples<Field>> places_;
};

}  // namespace fetool::pairing
