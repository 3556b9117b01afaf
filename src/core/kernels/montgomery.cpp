#include "core/kernels/montgomery.hpp"

#include "core/kernels/isa.hpp"

namespace fetool::kernels {

namespace portable::montgomery {
extern const MontgomeryKernels table;
}
namespace avx2::montgomery {
extern const MontgomeryKernels table;
}
namespace avx512::montgomery {
extern const MontgomeryKernels table;
}
namespace avx512_ifma::montgomery {
extern const MontgomeryKernels table;
}

const MontgomeryKernels& montgomery_kernels() {
#ifdef __x86_64__
  if (active_isa() == Isa::avx512 && __builtin_cpu_supports("avx512ifma")) {
    return avx512_ifma::montgomery::table;
  }
#endif
  return montgomery_kernels_without_ifma();
}

const MontgomeryKernels& montgomery_kernels_without_ifma() {
#ifdef __x86_64__
  if (active_isa() != Isa::portable) {
    return active_isa() == Isa::avx2 ? avx2::montgomery::table : avx512::montgomery::table;
  }
#endif
  return portable::montgomery::table;
}

}  // namespace fetool::kernels
