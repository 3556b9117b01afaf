#include "core/math/ring/automorphism.hpp"

#include <stdexcept>

namespace fetool::ring {
namespace {

// The transform leaves each 16 x 16 block transposed; see kernels.hpp.
std::size_t transposed_in_block(std::size_t position) {
  constexpr std::size_t side = kernels::lane_group;
  const std::size_t inside = position % kernels::ntt_block;
  return position - inside + inside % side * side + inside / side;
}

}  // namespace

Buffer<std::uint32_t> bit_reversal(std::size_t size) {
  Buffer<std::uint32_t> reversed(size, 0);
  for (std::size_t i = 1; i < size; ++i) {
    reversed[i] = static_cast<std::uint32_t>(reversed[i / 2] / 2 + i % 2 * size / 2);
  }
  return reversed;
}

Automorphism::Automorphism(std::size_t degree, std::size_t power) : sources_(degree) {
  const Buffer<std::uint32_t> reversed = bit_reversal(degree);
  for (std::size_t i = 0; i < degree; ++i) {
    const std::size_t exponent = ((2 * reversed[i] + 1) * power) & (2 * degree - 1);
    sources_[transposed_in_block(i)] =
        static_cast<std::uint32_t>(transposed_in_block(reversed[exponent / 2]));
  }
}

void Automorphism::apply(Residues out, ConstResidues evaluations) const {
  if (out.size() != evaluations.size() || out.size() % sources_.size() != 0) {
    throw std::length_error("an automorphism takes whole limbs");
  }
  const std::span<const std::uint32_t> sources = sources_;
  for (std::size_t start = 0; start < out.size(); start += sources.size()) {
    const std::uint32_t* const from = &evaluations[start];
    std::uint32_t* const to = &out[start];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sources.size(); ++i) {
      to[i] = from[sources[i]];
    }
  }
}

}  // namespace fetool::ring
