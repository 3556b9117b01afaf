// With z = exp(i pi / n), the slots are the values of the sum of (m[k] + i m[k + n/2]) X^k at the
// roots of X^(n/2) - i. They come from a tree of remainders: X^2h - w^2 splits into X^h - w and
// X^h + w, which is a Cooley-Tukey butterfly. Node t has the children 2t and 2t + 1.
//
// Sizes, as moduli in units of 2^-20: a value starts below 2^108.5, and each of at most 14 levels
// can double it, so a slot is below 2^122.6. Encoding halves at each level, so nothing grows but
// the difference before a halving, which is below 2^124.
//
// Roundings, in the same units: decoding adds at most 2^0.5 at each level and doubles what is
// there, which makes 2^14.5. Encoding adds at most 3 at each level. So a coefficient is within 0.03
// of the linear map's before it is rounded to an integer, and typically within 2^-19.
#include "core/schemes/ckks/wide_encoder.hpp"

#include <stdexcept>

#include <gmpxx.h>

namespace fetool::ckks {
namespace {

constexpr unsigned root_bits = 62;
constexpr unsigned fraction_bits = 20;
constexpr std::size_t largest_wide_degree = 32768;

WideSlot operator+(const WideSlot& a, const WideSlot& b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

WideSlot operator-(const WideSlot& a, const WideSlot& b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}

WideSlot halved(const WideSlot& value) {
  return {value.real >> 1, value.imaginary >> 1};
}

}  // namespace

// z^k for each k below n, with each part the integer nearest to 2^62 times it. The half-angle
// formulas lead from a right angle to z, and lose under 50 of the working bits with the powers.
std::vector<WideEncoder::Root> WideEncoder::half_circle(std::size_t degree) {
  constexpr unsigned working_bits = 190;
  const mpz_class one = mpz_class(1) << working_bits;
  mpz_class step_cosine = 0;
  mpz_class step_sine = one;
  for (std::size_t parts = 2; parts < degree; parts *= 2) {
    step_sine = sqrt((one - step_cosine) << (working_bits - 1));
    step_cosine = sqrt((one + step_cosine) << (working_bits - 1));
  }
  const auto nearest = [](const mpz_class& value) {
    return mpz_class(((value >> (working_bits - root_bits - 1)) + 1) >> 1).get_si();
  };
  std::vector<Root> powers(degree);
  mpz_class cosine = one;
  mpz_class sine = 0;
  for (Root& power : powers) {
    power = {nearest(cosine), nearest(sine)};
    const mpz_class next = (cosine * step_cosine - sine * step_sine) >> working_bits;
    sine = (cosine * step_sine + sine * step_cosine) >> working_bits;
    cosine = next;
  }
  return powers;
}

// The exact product, rounded down. A part below 2^125 splits into two signed words.
inline WideSlot WideEncoder::turn(const WideSlot& value, Root root) {
  const auto combine = [&](std::int64_t of_real, std::int64_t of_imaginary) {
    const auto sum = [&](Int128 real, Int128 imaginary) {
      return Int128{static_cast<std::int64_t>(real)} * of_real +
             Int128{static_cast<std::int64_t>(imaginary)} * of_imaginary;
    };
    constexpr Int128 low = (Int128{1} << root_bits) - 1;
    return sum(value.real >> root_bits, value.imaginary >> root_bits) +
           (sum(value.real & low, value.imaginary & low) >> root_bits);
  };
  return {combine(root.cosine, -root.sine), combine(root.sine, root.cosine)};
}

WideEncoder::WideEncoder(std::size_t degree) : roots_(degree / 2), places_(degree / 2) {
  if (degree > largest_wide_degree) {
    throw std::length_error("the slots of so large a ring would overflow");
  }
  const std::size_t size = places_.size();
  const std::vector<Root> powers = half_circle(degree);
  // Node t holds the remainder by a power of X less z^exponents[t].
  std::vector<std::size_t> exponents(2 * size);
  exponents[1] = size;
  for (std::size_t node = 1; node < size; ++node) {
    exponents[2 * node] = exponents[node] / 2;
    exponents[2 * node + 1] = exponents[node] / 2 + degree;
    roots_[node] = powers[exponents[node] / 2];
  }
  std::vector<std::uint32_t> leaf_of(2 * degree);
  for (std::uint32_t leaf = 0; leaf < size; ++leaf) {
    leaf_of[exponents[size + leaf]] = leaf;
  }
  for (std::size_t slot = 0, power = 1; slot < size; ++slot, power = power * 5 % (2 * degree)) {
    places_[slot] = leaf_of[power];
  }
}

WideSlots WideEncoder::decode(std::span<const Int128> coefficients) const {
  const std::size_t size = places_.size();
  if (coefficients.size() != 2 * size) {
    throw std::length_error("decoding takes every coefficient");
  }
  WideSlots values(size);
  for (std::size_t k = 0; k < size; ++k) {
    values[k] = {coefficients[k] << fraction_bits, coefficients[size + k] << fraction_bits};
  }
  for (std::size_t nodes = 1, half = size / 2; half > 0; nodes *= 2, half /= 2) {
    for (std::size_t node = 0; node < nodes; ++node) {
      const Root root = roots_[nodes + node];
      WideSlot* const lower = &values[2 * half * node];
      for (std::size_t k = 0; k < half; ++k) {
        const WideSlot turned = turn(lower[half + k], root);
        lower[half + k] = lower[k] - turned;
        lower[k] = lower[k] + turned;
      }
    }
  }
  WideSlots slots(size);
  for (std::size_t slot = 0; slot < size; ++slot) {
    slots[slot] = values[places_[slot]];
  }
  return slots;
}

WideCoefficients WideEncoder::encode(std::span<const WideSlot> slots) const {
  const std::size_t size = places_.size();
  if (slots.size() != size) {
    throw std::length_error("encoding takes a value for every slot");
  }
  WideSlots values(size);
  for (std::size_t slot = 0; slot < size; ++slot) {
    values[places_[slot]] = slots[slot];
  }
  for (std::size_t nodes = size / 2, half = 1; nodes > 0; nodes /= 2, half *= 2) {
    for (std::size_t node = 0; node < nodes; ++node) {
      const Root conjugate{roots_[nodes + node].cosine, -roots_[nodes + node].sine};
      WideSlot* const lower = &values[2 * half * node];
      for (std::size_t k = 0; k < half; ++k) {
        const WideSlot difference = halved(lower[k] - lower[half + k]);
        lower[k] = lower[k] - difference;
        lower[half + k] = turn(difference, conjugate);
      }
    }
  }
  constexpr Int128 one_half = Int128{1} << (fraction_bits - 1);
  WideCoefficients coefficients(2 * size);
  for (std::size_t k = 0; k < size; ++k) {
    coefficients[k] = (values[k].real + one_half) >> fraction_bits;
    coefficients[size + k] = (values[k].imaginary + one_half) >> fraction_bits;
  }
  return coefficients;
}

}  // namespace fetool::ckks
