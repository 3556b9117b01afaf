#include "core/math/pairing/generic/montgomery.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/kernels/isa.hpp"

namespace fetool::pairing {

namespace {

// Every processor that runs the avx2 kernels has BMI2, but the first of them lack ADX.
bool processor_has_adx() {
#ifdef __x86_64__
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_ADX) != 0;
#else
  return false;
#endif
}

}  // namespace

void follow_active_isa() {
  static const bool has_adx = processor_has_adx();
  mulx_in_use = has_adx && kernels::active_isa() != kernels::Isa::portable;
}

}  // namespace fetool::pairing
