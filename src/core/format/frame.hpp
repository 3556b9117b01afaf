#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/memory.hpp"
#include "core/kernels/kernels.hpp"

// The container's layout, which docs/formats specifies: the magic string, the version, then
// chunks. Chunk 0 is the JSON header, and the last is the end marker.
namespace fetool::container {

// The first byte is not text, and the last is one that a transfer in text mode would change.
constexpr std::string_view magic =
    "\x89"
    "FETOOL\n";
constexpr std::uint32_t version = 1;

// Stands before each chunk, after enough zeros to put the chunk on a 64-byte boundary.
struct Frame {
  std::uint32_t number;
  std::uint32_t is_last;
  std::uint64_t size;
  std::uint64_t checksum;
};
static_assert(sizeof(Frame) == 24);

constexpr std::size_t padding_at(std::uint64_t position) {
  return round_up(position + sizeof(Frame), 64) - sizeof(Frame) - position;
}

inline std::uint64_t checksum_of(ByteView chunk, std::uint64_t seed) {
  return kernels::active().checksum(chunk.data(), chunk.size(), seed);
}

// The end marker holds this over every earlier frame, which exposes a chunk from another file.
inline std::uint64_t chain(std::uint64_t so_far, const Frame& frame) {
  return checksum_of(bytes_of(std::span(&frame, 1)), so_far);
}

}  // namespace fetool::container
