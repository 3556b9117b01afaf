#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/kernels/per_isa/declarations.hpp"

namespace fetool::kernels::FETOOL_ISA {

// xxHash picks its own vector code from the flags that this file is compiled with.
std::uint64_t checksum(const std::uint8_t* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace fetool::kernels::FETOOL_ISA
