#include "core/base/memory.hpp"

#include <malloc.h>
#include <sodium.h>
#include <sys/mman.h>

namespace fetool {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

std::align_val_t alignment_for(std::size_t size) {
  return std::align_val_t{size >= huge_page ? huge_page : cache_line};
}

// glibc's aligned allocator splits off slivers that it never joins again, so the heap would grow
// with each file of a long stream. The sanitizer has its own, and must know a block's exact bounds.
bool is_aligned_by_hand([[maybe_unused]] std::size_t size) {
#ifdef __SANITIZE_ADDRESS__
  return false;
#else
  return size < huge_page;
#endif
}

}  // namespace

void wipe(void* data, std::size_t size) {
  sodium_memzero(data, size);
}

void* allocate_aligned(std::size_t size) {
  if (is_aligned_by_hand(size)) {
    auto* const block = static_cast<std::uint8_t*>(::operator new(size + cache_line));
    const std::size_t shift = cache_line - reinterpret_cast<std::uintptr_t>(block) % cache_line;
    block[shift - 1] = static_cast<std::uint8_t>(shift);
    return block + shift;
  }
  void* data = ::operator new(size, alignment_for(size));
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
  if (is_aligned_by_hand(size)) {
    auto* const bytes = static_cast<std::uint8_t*>(data);
    ::operator delete(bytes - bytes[-1]);
  } else {
    ::operator delete(data, alignment_for(size));
  }
}

}  // namespace fetool
