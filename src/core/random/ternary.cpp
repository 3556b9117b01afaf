#include "core/random/ternary.hpp"

namespace fetool::random {

void sample_ternary(Stream& stream, std::span<std::int64_t> out) {
  stream.fill({reinterpret_cast<std::uint8_t*>(out.data()), out.size_bytes()});
  for (std::int64_t& sample : out) {
    const Uint128 tripled = Uint128{static_cast<std::uint64_t>(sample)} * 3;
    sample = static_cast<std::int64_t>(tripled >> 64) - 1;
  }
}

}  // namespace fetool::random
