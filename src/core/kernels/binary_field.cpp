#include "core/kernels/binary_field.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "core/kernels/isa.hpp"

namespace fetool::kernels {
namespace {

constexpr std::uint64_t x_to_64 = 0x1b;

void scale_by_shifts(std::uint64_t* out, const std::uint64_t* words, std::size_t count,
                     std::uint64_t factor) {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t product = 0;
    for (int bit = 63; bit >= 0; --bit) {
      product = product << 1 ^ (x_to_64 & (0 - (product >> 63)));
      product ^= words[i] & (0 - (factor >> bit & 1));
    }
    out[i] = product;
  }
}

#ifdef __x86_64__
[[gnu::target("pclmul")]] void scale_with_instructions(std::uint64_t* out,
                                                       const std::uint64_t* words,
                                                       std::size_t count, std::uint64_t factor) {
  const __m128i by = _mm_cvtsi64_si128(static_cast<std::int64_t>(factor));
  const __m128i fold = _mm_cvtsi64_si128(x_to_64);
  for (std::size_t i = 0; i < count; ++i) {
    const __m128i whole =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<std::int64_t>(words[i])), by, 0);
    // Folding the high half down leaves up to four bits above, which are folded again.
    const __m128i once = _mm_clmulepi64_si128(whole, fold, 1);
    out[i] = _mm_cvtsi128_si64(whole ^ once ^ _mm_clmulepi64_si128(once, fold, 1));
  }
}
#endif

}  // namespace

FieldScaler field_scaler() {
#ifdef __x86_64__
  if (active_isa() != Isa::portable && __builtin_cpu_supports("pclmul")) {
    return scale_with_instructions;
  }
#endif
  return scale_by_shifts;
}

}  // namespace fetool::kernels
