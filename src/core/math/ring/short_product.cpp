#include "core/math/ring/short_product.hpp"

#include <array>
#include <bit>
#include <stdexcept>

namespace fetool::ring {
namespace {

// Wider digits or factors would let only a few products be summed in 32 bits.
constexpr unsigned most_digit_bits = 15;
constexpr std::int64_t most_small = 1 << 13;

unsigned signed_width(std::int64_t largest) {
  return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(largest))) + 1;
}

std::size_t digits_for(std::int64_t largest) {
  return divide_up(signed_width(largest), most_digit_bits);
}

}  // namespace

bool ShortProduct::fits(std::size_t degree, std::int64_t largest_w, std::int64_t largest_small,
                        std::size_t count) {
  return count <= kernels::most_sliding_shifts && largest_small <= most_small &&
         Int128{largest_w} * largest_small * degree < Int128{1} << 60;
}

ShortProduct::ShortProduct(std::span<const std::int64_t> w, std::int64_t largest_w,
                           std::int64_t largest_small, std::size_t count)
    : degree_(w.size()),
      count_(count),
      shifts_(round_up(count, kernels::sliding_step)),
      digit_bits_(static_cast<unsigned>(divide_up(signed_width(largest_w), digits_for(largest_w)))),
      run_(static_cast<std::size_t>(INT32_MAX / (largest_small << (digit_bits_ - 1)))),
      windows_(digits_for(largest_w), SecretBuffer<std::int16_t>(degree_ + shifts_)) {
  if (!fits(degree_, largest_w, largest_small, count)) {
    throw std::out_of_range("short product");
  }
  const std::int64_t half = std::int64_t{1} << (digit_bits_ - 1);
  for (std::size_t place = 0; place < degree_ + shifts_; ++place) {
    // X^-k is -X^(n - k).
    std::int64_t left =
        place < shifts_ ? w[shifts_ - 1 - place] : -w[degree_ + shifts_ - 1 - place];
    for (std::size_t digit = 0; digit + 1 < windows_.size(); ++digit) {
      const std::int64_t higher = (left + half) >> digit_bits_;
      windows_[digit][place] = static_cast<std::int16_t>(left - higher * 2 * half);
      left = higher;
    }
    windows_.back()[place] = static_cast<std::int16_t>(left);
  }
}

void ShortProduct::add_to(std::span<std::int64_t> sums, std::span<const std::int16_t> small) const {
  std::array<std::int64_t, kernels::sliding_rows * kernels::most_sliding_shifts> dots{};
  for (std::size_t digit = 0; digit < windows_.size(); ++digit) {
    kernels::active().sliding_dots(dots.data(), small.data(), degree_, windows_[digit].data(),
                                   shifts_, run_);
    const std::int64_t weight = std::int64_t{1} << (digit * digit_bits_);
    for (std::size_t row = 0; row < kernels::sliding_rows; ++row) {
      for (std::size_t j = 0; j < count_; ++j) {
        sums[row * count_ + j] += dots[row * shifts_ + shifts_ - 1 - j] * weight;
      }
    }
  }
  wipe(dots.data(), sizeof dots);
}

}  // namespace fetool::ring
