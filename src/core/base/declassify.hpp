#pragma once

#include <cstddef>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

// tests/constant_time has valgrind follow secrets through this very code, and fails if a branch or
// an address depends on one. These marks say that a value made from secrets may be known; each use
// is an exception that tests/constant_time/README.md lists. Outside valgrind a mark is a dozen
// instructions that do nothing. They are always inlined, so that kernels may use them.
namespace fetool {

[[gnu::always_inline]] inline void declassify([[maybe_unused]] const void* data,
                                              [[maybe_unused]] std::size_t size) {
#ifdef VALGRIND_MAKE_MEM_DEFINED
  VALGRIND_MAKE_MEM_DEFINED(data, size);
#endif
}

template <class Value>
[[gnu::always_inline]] inline Value declassified(Value value) {
  declassify(&value, sizeof value);
  return value;
}

}  // namespace fetool
