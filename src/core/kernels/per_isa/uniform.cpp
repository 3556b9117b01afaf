#include "core/base/declassify.hpp"
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {

std::size_t keep_below(std::uint32_t* words, std::size_t count, std::uint32_t mask,
                       std::uint32_t bound) {
  constexpr std::size_t vectors = 64;
  std::size_t kept = 0;
  std::size_t next = 0;
  while (next + lanes <= count) {
    const std::size_t left = (count - next) / lanes;
    const std::size_t taken = left < vectors ? left : vectors;
    std::uint16_t accepted[vectors];
    for (std::size_t v = 0; v < taken; ++v) {
      accepted[v] = lanes_less(load(words + next + v * lanes) & mask, splat(bound));
    }
    declassify(accepted, sizeof accepted);
    for (std::size_t v = 0; v < taken; ++v, next += lanes) {
      // A prime lies just below a power of two, so most vectors are kept whole.
      if (accepted[v] == (1U << lanes) - 1) {
        store(words + kept, load(words + next) & mask);
        kept += lanes;
        continue;
      }
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        words[kept] = words[next + lane] & mask;
        kept += accepted[v] >> lane & 1;
      }
    }
  }
  for (; next < count; ++next) {
    words[kept] = words[next] & mask;
    kept += declassified(static_cast<std::size_t>(words[kept] < bound));
  }
  return kept;
}

}  // namespace fetool::kernels::FETOOL_ISA
