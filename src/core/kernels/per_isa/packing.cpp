#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

constexpr std::size_t group_bytes = 4 * lane_group;
constexpr std::size_t vectors_per_group = lane_group / lanes;

}  // namespace

void pack(std::uint8_t* packed, const std::uint32_t* values, std::size_t count, unsigned bits) {
  U32 word[vectors_per_group] = {};
  unsigned filled = 0;
  for (std::size_t i = 0; i < count; i += lane_group) {
    const bool overflows = filled + bits >= 32;
    for (std::size_t v = 0; v < vectors_per_group; ++v) {
      const U32 value = load(values + i + v * lanes);
      word[v] |= value << filled;
      if (overflows) {
        store(packed + v * vector_bytes, word[v]);
        word[v] = (value >> 1) >> (31 - filled);
      }
    }
    packed += overflows ? group_bytes : 0;
    filled = (filled + bits) % 32;
  }
  if (filled > 0) {
    __builtin_memcpy(packed, word, group_bytes);
  }
}

void unpack(std::uint32_t* values, const std::uint8_t* packed, std::size_t count, unsigned bits) {
  const std::uint32_t mask = ~0U >> (32 - bits);
  for (std::size_t i = 0, position = 0; i < count; i += lane_group, position += bits) {
    const std::uint8_t* const words = packed + position / 32 * group_bytes;
    const auto used = static_cast<unsigned>(position % 32);
    for (std::size_t v = 0; v < vectors_per_group; ++v) {
      U32 value = load(words + v * vector_bytes) >> used;
      if (used + bits > 32) {
        value |= load(words + group_bytes + v * vector_bytes) << (32 - used);
      }
      store(values + i + v * lanes, value & mask);
    }
  }
}

void gather_columns(std::int32_t* out, const std::int32_t* in, std::size_t stride,
                    std::size_t count) {
  std::size_t j = 0;
  for (; j + lanes <= count; j += lanes) {
    for (std::size_t i = 0; i < lane_group; i += lanes) {
      U32 square[lanes];
#pragma GCC unroll 16
      for (std::size_t k = 0; k < lanes; ++k) {
        square[k] = load(in + (j + k) * stride + i);
      }
      transpose(square);
#pragma GCC unroll 16
      for (std::size_t k = 0; k < lanes; ++k) {
        store(out + (i + k) * count + j, square[k]);
      }
    }
  }
  for (; j < count; ++j) {
    for (std::size_t i = 0; i < lane_group; ++i) {
      out[i * count + j] = in[j * stride + i];
    }
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
