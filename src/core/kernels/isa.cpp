#include "core/kernels/isa.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::kernels {

namespace portable {
extern const Kernels all_kernels;
}
namespace avx2 {
extern const Kernels all_kernels;
}
namespace avx512 {
extern const Kernels all_kernels;
}

namespace {

Isa& chosen_isa() {
  static Isa isa = supported_isas().back();
  return isa;
}

}  // namespace

std::string_view isa_name(Isa isa) {
  switch (isa) {
    case Isa::avx2:
      return "avx2";
    case Isa::avx512:
      return "avx512";
    default:
      return "portable";
  }
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas{Isa::portable};
#ifdef __x86_64__
  // These lists follow the flags in cmake/Kernels.cmake.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("popcnt")) {
    isas.push_back(Isa::avx2);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      isas.push_back(Isa::avx512);
    }
  }
#endif
  return isas;
}

void select_isa(Isa isa) {
  if (std::ranges::count(supported_isas(), isa) == 0) {
    throw usage_error("this processor cannot run {}", isa_name(isa))
        .with_remedy(Remedy::choose_isa);
  }
  chosen_isa() = isa;
}

Isa active_isa() {
  return chosen_isa();
}

const Kernels& active() {
  switch (chosen_isa()) {
#ifdef __x86_64__
    case Isa::avx2:
      return avx2::all_kernels;
    case Isa::avx512:
      return avx512::all_kernels;
#endif
    default:
      return portable::all_kernels;
  }
}

}  // namespace fetool::kernels
