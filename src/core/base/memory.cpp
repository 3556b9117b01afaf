#include "core/base/memory.hpp"

#include <malloc.h>
#include <sodium.h>
#include <sys/mman.h>

namespace fetool {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// glibc's aligned allocator splits off slivers that it never joins again, so the heap would grow
// with each block of a long stream. The sanitizer has its own, and must know a block's exact
// bounds.
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_aligned_by_hand = false;
#else
constexpr bool is_aligned_by_hand = true;
#endif

std::size_t alignment_for(std::size_t size) {
  return size >= huge_page ? huge_page : cache_line;
}

}  // namespace

void wipe(void* data, std::size_t size) {
  sodium_memzero(data, size);
}

void* allocate_aligned(std::size_t size) {
  const std::size_t alignment = alignment_for(size);
  if (!is_aligned_by_hand) {
    return ::operator new(size, std::align_val_t{alignment});
  }
  if (size > SIZE_MAX - alignment) {
    throw std::bad_alloc();
  }
  // A block is aligned for a pointer, so there is room for its address just before the data.
  auto* const block = static_cast<std::uint8_t*>(::operator new(size + alignment));
  void* const data = block + alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
  static_cast<void**>(data)[-1] = block;
  if (size >= huge_page) {
    madvise(data, size, MADV_HUGEPAGE);  // Advice only: ordinary pages work too.
  }
  return data;
}

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 64 << 20);  // Or a thread's heap is unmapped whenever it is empty.
#endif
}

void release_aligned(void* data, std::size_t size) {
  if (is_aligned_by_hand) {
    ::operator delete(static_cast<void**>(data)[-1]);
  } else {
    ::operator delete(data, std::align_val_t{alignment_for(size)});
  }
}

}  // namespace fetool
