#include "core/random/stream.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace fetool::random {

Stream::Stream(const Seed& seed, std::uint16_t purpose, std::uint64_t index)
    : key_(seed), nonce_(std::uint64_t{purpose} << 48 | index) {
  if (index >> 48 != 0) {
    throw std::out_of_range("stream index");
  }
}

void Stream::fill(std::span<std::uint8_t> out) {
  const auto make_groups = [this](std::uint8_t* into, std::size_t groups) {
    kernels::active().keystream(into, groups, key_.data(), nonce_, next_group_);
    next_group_ += groups;
  };
  while (!out.empty()) {
    std::size_t filled = out.size() - out.size() % spare_.size();
    if (spare_left_ == 0 && filled > 0) {
      make_groups(out.data(), filled / spare_.size());
    } else {
      if (spare_left_ == 0) {
        make_groups(spare_.data(), 1);
        spare_left_ = spare_.size();
      }
      filled = std::min(spare_left_, out.size());
      std::copy_n(spare_.end() - spare_left_, filled, out.begin());
      spare_left_ -= filled;
    }
    out = out.subspan(filled);
  }
}

void Stream::fill_below(std::span<std::uint32_t> out, std::uint32_t bound) {
  const auto mask = static_cast<std::uint32_t>(std::bit_ceil(std::uint64_t{bound}) - 1);
  while (!out.empty()) {
    fill({reinterpret_cast<std::uint8_t*>(out.data()), out.size_bytes()});
    out = out.subspan(kernels::active().keep_below(out.data(), out.size(), mask, bound));
  }
}

}  // namespace fetool::random
