#include "core/kernels/aes.hpp"

#include <bit>

#include "core/kernels/isa.hpp"

#ifdef __x86_64__
#include <wmmintrin.h>
#endif

namespace fetool::kernels {
namespace {

constexpr std::uint8_t times_x(std::uint8_t byte) {
  return static_cast<std::uint8_t>(byte << 1 ^ (byte >> 7) * 0x1b);
}

// FIPS 197, section 5.1.1. x + 1 generates the field, so the inverse of a power is another power.
constexpr std::array<std::uint8_t, 256> substitution_table = [] {
  std::array<std::uint8_t, 256> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
  }
  std::array<std::uint8_t, 256> table{0x63};
  for (std::size_t i = 0; i < 255; ++i) {
    table[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) {
      table[powers[i]] ^= std::rotl(powers[255 - i], turn);
    }
  }
  return table;
}();

#ifdef __x86_64__
[[gnu::target("aes")]] void hash_with_instructions(AesBatch& blocks, const AesSchedule& schedule) {
  // Enough blocks in flight to hide the latency of a round.
  constexpr std::size_t together = 8;
  const auto* const keys = reinterpret_cast<const __m128i*>(schedule.data());
  for (std::size_t first = 0; first < blocks.size(); first += together) {
    auto* const at = reinterpret_cast<__m128i*>(&blocks[first]);
    __m128i state[together];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < together; ++i) {
      state[i] = _mm_loadu_si128(at + i) ^ _mm_loadu_si128(keys);
    }
#pragma GCC unroll 9
    for (std::size_t round = 1; round < 10; ++round) {
#pragma GCC unroll 8
      for (__m128i& block : state) {
        block = _mm_aesenc_si128(block, _mm_loadu_si128(keys + round));
      }
    }
    const __m128i last_key = _mm_loadu_si128(keys + 10);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < together; ++i) {
      _mm_storeu_si128(at + i, _mm_aesenclast_si128(state[i], last_key ^ _mm_loadu_si128(at + i)));
    }
  }
}
#endif

}  // namespace

AesSchedule expand_aes_key(AesBlock key) {
  AesSchedule schedule{key};
  auto words = std::bit_cast<std::array<std::uint32_t, 4>>(key);
  std::uint8_t round_constant = 1;
  for (std::size_t round = 1; round < schedule.size(); ++round) {
    std::uint32_t carried = round_constant;
    for (unsigned shift = 0; shift < 32; shift += 8) {
      carried ^= std::uint32_t{substitution_table[std::rotr(words[3], 8) >> shift & 0xff]} << shift;
    }
    for (std::uint32_t& word : words) {
      word ^= carried;
      carried = word;
    }
    schedule[round] = std::bit_cast<AesBlock>(words);
    round_constant = times_x(round_constant);
  }
  return schedule;
}

bool uses_aes_instructions() {
#ifdef __x86_64__
  return active_isa() != Isa::portable && __builtin_cpu_supports("aes");
#else
  return false;
#endif
}

void aes_hash(AesBatch& blocks, const AesSchedule& schedule) {
#ifdef __x86_64__
  if (uses_aes_instructions()) {
    hash_with_instructions(blocks, schedule);
    return;
  }
#endif
  aes_hash_bitsliced(blocks, schedule);
}

}  // namespace fetool::kernels
