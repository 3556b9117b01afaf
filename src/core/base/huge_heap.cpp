#include "core/base/huge_heap.hpp"

#include <mutex>
#include <new>

#include <sys/mman.h>

#include "core/base/memory.hpp"

namespace fetool {

// The heap keeps the advice when the block is freed.
void use_huge_heap() {
  static std::once_flag advised;
  std::call_once(advised, [] {
    keep_freed_memory();
    constexpr std::size_t size = std::size_t{128} << 20;
    constexpr std::align_val_t alignment{std::size_t{2} << 20};
    if (void* const block = ::operator new(size, alignment, std::nothrow)) {
      madvise(block, size, MADV_HUGEPAGE);
      ::operator delete(block, alignment);
    }
  });
}

}  // namespace fetool
