// ChaCha20 (Bernstein, 2008), a block in each lane. libsodium's is several times slower, as it has
// no AVX-512 and must put each block's words in order; the tests check this one against it.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

constexpr std::size_t state_words = 16;
constexpr std::size_t group_blocks = keystream_group / (4 * state_words);

FETOOL_INLINE void quarter_round(U32& a, U32& b, U32& c, U32& d) {
  a += b;
  d = rotate_left<16>(d ^ a);
  c += d;
  b = rotate_left<12>(b ^ c);
  a += b;
  d = rotate_left<8>(d ^ a);
  c += d;
  b = rotate_left<7>(b ^ c);
}

FETOOL_INLINE void double_round(U32* x) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) {
    quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) {
    quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
}

// Makes `Ways` vectors of blocks at once, counting vectors from the start of the output.
template <std::size_t Ways>
FETOOL_INLINE void make_blocks(std::uint8_t* out, const std::uint32_t* input,
                               std::uint64_t first_block, std::size_t first_vector) {
  U32 lane_numbers{};
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    lane_numbers[lane] = lane;
  }
  const auto initial = [&](std::size_t way, std::size_t word) {
    const std::uint64_t block = first_block + (first_vector + way) * lanes;
    if (word == 12) {
      return lane_numbers + static_cast<std::uint32_t>(block);
    }
    return splat(word == 13 ? static_cast<std::uint32_t>(block >> 32) : input[word]);
  };
  U32 x[Ways * state_words];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Ways * state_words; ++i) {
    x[i] = initial(i / state_words, i % state_words);
  }
  for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 2
    for (std::size_t way = 0; way < Ways; ++way) {
      double_round(x + way * state_words);
    }
  }
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Ways * state_words; ++i) {
    const std::size_t block = (first_vector + i / state_words) * lanes;
    const std::size_t word = i % state_words;
    store(out + block / group_blocks * keystream_group +
              4 * (word * group_blocks + block % group_blocks),
          x[i] + initial(i / state_words, word));
  }
}

}  // namespace

void keystream(std::uint8_t* out, std::size_t groups, const std::uint8_t* key, std::uint64_t nonce,
               std::uint64_t first_group) {
  std::uint32_t input[state_words] = {};
  __builtin_memcpy(input, "expand 32-byte k", 16);
  __builtin_memcpy(input + 4, key, 32);
  __builtin_memcpy(input + 14, &nonce, 8);
  // Two states at once hide each other's latency, which is worth some spilled registers.
  constexpr std::size_t ways = 2;
  const std::size_t vectors = groups * group_blocks / lanes;
  std::size_t vector = 0;
  for (; vector + ways <= vectors; vector += ways) {
    make_blocks<ways>(out, input, first_group * group_blocks, vector);
  }
  if (vector < vectors) {
    make_blocks<1>(out, input, first_group * group_blocks, vector);
  }
  __builtin_memset(input, 0, sizeof input);
  asm volatile("" : : "r"(input) : "memory");  // Keeps the wiping of the key.
}

}  // namespace fetool::kernels::FETOOL_ISA
