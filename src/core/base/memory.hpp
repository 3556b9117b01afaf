#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace fetool {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

using ByteView = std::span<const std::uint8_t>;

// Zeroes memory in a way that the compiler may not remove.
void wipe(void* data, std::size_t size);

// Aligned to a cache line. Large blocks ask for huge pages, which are ten times quicker to touch.
void* allocate_aligned(std::size_t size);
void release_aligned(void* data, std::size_t size);

// From now on freed memory is kept for reuse. For work that makes and drops large buffers all the
// time, which would otherwise spend a quarter of its time on fresh pages.
void keep_freed_memory();

template <class T, bool Wiped>
struct AlignedAllocator {
  using value_type = T;
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming): named by the standard
    using other = AlignedAllocator<U, Wiped>;
  };

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U, Wiped>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* data, std::size_t count) {
    if constexpr (Wiped) {
      wipe(data, count * sizeof(T));
    }
    release_aligned(data, count * sizeof(T));
  }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const AlignedAllocator&) const = default;
};

// Unlike std::vector, Buffer(n) and resize(n) leave numbers uninitialised; Buffer(n, 0) does not.
template <class T>
using Buffer = std::vector<T, AlignedAllocator<T, false>>;

// A Buffer that is wiped when it is freed or outgrown.
template <class T>
using SecretBuffer = std::vector<T, AlignedAllocator<T, true>>;

using Bytes = Buffer<std::uint8_t>;
using SecretBytes = SecretBuffer<std::uint8_t>;

// A fixed-size key or seed that wipes itself.
template <std::size_t Size>
struct SecretArray : std::array<std::uint8_t, Size> {
  SecretArray() : std::array<std::uint8_t, Size>{} {}
  SecretArray(const SecretArray&) = default;
  SecretArray& operator=(const SecretArray&) = default;
  ~SecretArray() { wipe(this->data(), Size); }
};

using Seed = SecretArray<32>;

template <class Range>
ByteView bytes_of(const Range& values) {
  return {reinterpret_cast<const std::uint8_t*>(std::data(values)),
          std::size(values) * sizeof(*std::data(values))};
}

inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace fetool
