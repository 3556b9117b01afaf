#include "core/math/pairing/generic/montgomery.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/kernels/isa.hpp"

namespace fetool::pairing {

namespace {

// In CPUID leaf 7. The kernels need neither, so their instruction sets do not imply them.
constexpr unsigned adx_bit = 19;
constexpr unsigned ifma_bit = 21;

bool processor_has([[maybe_unused]] unsigned feature_bit) {
#ifdef __x86_64__
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx >> feature_bit & 1) != 0;
#else
  return false;
#endif
}

}  // namespace

void follow_active_isa() {
  static const bool has_adx = processor_has(adx_bit);
  static const bool has_ifma = processor_has(ifma_bit);
  mulx_in_use = has_adx && kernels::active_isa() != kernels::Isa::portable;
  avx2_in_use = kernels::active_isa() != kernels::Isa::portable;
  ifma_in_use = has_ifma && kernels::active_isa() == kernels::Isa::avx512;
}

}  // namespace fetool::pairing
