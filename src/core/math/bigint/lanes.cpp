#include "core/math/bigint/lanes.hpp"

#include <algorithm>
#include <bit>

namespace fetool::bigint {
namespace {

std::size_t digits_for(std::size_t bits, unsigned digit_bits) {
  constexpr std::size_t spare_bits = 4;  // 16 N <= R.
  return round_up(divide_up(bits + spare_bits, digit_bits), kernels::digit_group);
}

// The widest digit for which the longest column, with its carry, cannot overflow.
unsigned digit_bits_for(std::size_t bits, const kernels::MontgomeryKernels& kernels) {
  unsigned width = kernels.widest_digit;
  while (std::size_t{2} * width + std::bit_width(3 * digits_for(bits, width) + 1) >
         kernels.column_bits) {
    --width;
  }
  return width;
}

}  // namespace

Lanes::Lanes(std::size_t bits, const kernels::MontgomeryKernels& kernels)
    : kernels_(&kernels),
      digit_bits_(digit_bits_for(bits, kernels)),
      size_(digits_for(bits, digit_bits_)),
      digits_(words(), 0),
      inverse_(count(), 0),
      correction_(words(), 0),
      scratch_(3 * words(), 0) {}

void Lanes::set_modulus(std::size_t lane, LimbView modulus) {
  load(digits_.data(), lane, modulus);
  inverse_[lane] = negated_inverse(modulus[0]) & ((Limb{1} << digit_bits_) - 1);
}

void Lanes::set_correction(std::size_t lane, LimbView correction) {
  load(correction_.data(), lane, correction);
}

kernels::LaneModulus Lanes::modulus() {
  return {digits_.data(), inverse_.data(), correction_.data(), scratch_.data(), size_, digit_bits_};
}

void Lanes::load(std::uint64_t* number, std::size_t lane, LimbView value) const {
  const std::size_t stride = count();
  const std::size_t size = size_;
  const std::size_t bits = digit_bits_;
  for (std::size_t place = 0; place < size; ++place) {
    number[place * stride + lane] = bits_at(value, place * bits, bits);
  }
}

void Lanes::store(LimbSpan value, const std::uint64_t* number, std::size_t lane) const {
  std::ranges::fill(value, 0);
  for (std::size_t place = 0; place < size_; ++place) {
    set_bits(value, place * digit_bits_, number[place * count() + lane]);
  }
}

}  // namespace fetool::bigint
