// At the powers 4r + 1 of z = exp(i pi / n), X^(n/2) is i. So the slots are the Fourier transform,
// of size n/2, of (m[k] + i m[k + n/2]) z^k.
#include "core/schemes/ckks/encoder.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "core/math/ring/automorphism.hpp"

namespace fetool::ckks {
namespace {

// The library's product branches on its result.
Slot times(Slot a, Slot b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

std::int64_t nearest_integer(double value) {
  return static_cast<std::int64_t>(value + std::copysign(0.5, value));
}

}  // namespace

Encoder::Encoder(std::size_t degree) : roots_(degree), places_(degree / 2) {
  for (std::size_t k = 0; k < degree; ++k) {
    roots_[k] =
        std::polar(1.0, std::numbers::pi * static_cast<double>(k) / static_cast<double>(degree));
  }
  const Buffer<std::uint32_t> reversed = ring::bit_reversal(places_.size());
  std::size_t exponent = 1;
  for (std::uint32_t& place : places_) {
    place = reversed[exponent / 4];
    exponent = exponent * 5 % (2 * degree);
  }
}

Coefficients Encoder::encode(std::span<const Slot> slots, double scale) const {
  const std::size_t size = places_.size();
  if (slots.size() != size) {
    throw std::length_error("encoding takes a value for every slot");
  }
  Slots values(size);
  for (std::size_t j = 0; j < size; ++j) {
    values[places_[j]] = slots[j];
  }
  for (std::size_t half = 1; half < size; half *= 2) {
    const std::size_t stride = roots_.size() / half;
    for (std::size_t start = 0; start < size; start += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const Slot turned = times(values[start + half + k], std::conj(roots_[k * stride]));
        values[start + half + k] = values[start + k] - turned;
        values[start + k] += turned;
      }
    }
  }
  Coefficients coefficients(2 * size);
  const double factor = scale / static_cast<double>(size);
  for (std::size_t k = 0; k < size; ++k) {
    const Slot pair = times(values[k], std::conj(roots_[k])) * factor;
    coefficients[k] = nearest_integer(pair.real());
    coefficients[size + k] = nearest_integer(pair.imag());
  }
  return coefficients;
}

Slots Encoder::decode(std::span<const double> coefficients, double scale) const {
  const std::size_t size = places_.size();
  const double factor = 1 / scale;
  Slots values(size);
  for (std::size_t k = 0; k < size; ++k) {
    values[k] = times({coefficients[k], coefficients[size + k]}, roots_[k]) * factor;
  }
  for (std::size_t half = size / 2; half > 0; half /= 2) {
    const std::size_t stride = roots_.size() / half;
    for (std::size_t start = 0; start < size; start += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const Slot difference = values[start + k] - values[start + half + k];
        values[start + k] += values[start + half + k];
        values[start + half + k] = times(difference, roots_[k * stride]);
      }
    }
  }
  Slots slots(size);
  for (std::size_t j = 0; j < size; ++j) {
    slots[j] = values[places_[j]];
  }
  return slots;
}

}  // namespace fetool::ckks
