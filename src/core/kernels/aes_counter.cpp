#include "core/kernels/aes_counter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace fetool::kernels {
namespace {

void keystream_bitsliced(std::uint8_t* out, std::size_t blocks, const AesKey& key,
                         std::uint64_t nonce, std::uint64_t first) {
  AesBatch batch;
  for (std::size_t done = 0; done < blocks; done += batch.size()) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i] = {first + done + i, nonce};
    }
    aes_encrypt_bitsliced(batch, key.rounds);
    std::memcpy(out + done * sizeof(AesBlock), batch.data(),
                std::min(batch.size(), blocks - done) * sizeof(AesBlock));
  }
  wipe(&batch, sizeof batch);
}

#ifdef __x86_64__
using OneBlock [[gnu::vector_size(16)]] = std::uint64_t;
using TwoBlocks [[gnu::vector_size(32)]] = std::uint64_t;

// The instructions are spelt out, since with intrinsics each width would need a target of its own.
template <class Vector>
[[gnu::target("avx2")]] void keystream_with_instructions(std::uint8_t* out, std::size_t blocks,
                                                         const AesKey& key, std::uint64_t nonce,
                                                         std::uint64_t first) {
  constexpr std::size_t width = sizeof(Vector) / sizeof(AesBlock);
  constexpr std::size_t together = 8;  // Enough in flight to hide the latency of a round.
  Vector keys[15];
  Vector counters{};
  Vector step{};
  for (std::size_t i = 0; i < width; ++i) {
    for (std::size_t round = 0; round < key.rounds.size(); ++round) {
      keys[round][2 * i] = key.rounds[round].low;
      keys[round][2 * i + 1] = key.rounds[round].high;
    }
    counters[2 * i] = first + i;
    counters[2 * i + 1] = nonce;
    step[2 * i] = width;
  }
  Vector last[together];
  for (std::size_t left = blocks * sizeof(AesBlock); left > 0;) {
    auto* const to = left >= sizeof last ? out : reinterpret_cast<std::uint8_t*>(last);
    Vector state[together];
#pragma GCC unroll 8
    for (Vector& block : state) {
      block = counters ^ keys[0];
      counters += step;
    }
#pragma GCC unroll 13
    for (std::size_t round = 1; round < 14; ++round) {
#pragma GCC unroll 8
      for (Vector& block : state) {
        asm volatile("vaesenc %1, %0, %0" : "+x"(block) : "x"(keys[round]));
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < together; ++i) {
      asm("vaesenclast %1, %0, %0" : "+x"(state[i]) : "x"(keys[14]));
      const Vector block = state[i];
      std::memcpy(to + i * sizeof block, &block, sizeof block);
    }
    if (left < sizeof last) {
      std::memcpy(out, last, left);
      wipe(last, sizeof last);
      break;
    }
    out += sizeof last;
    left -= sizeof last;
  }
  wipe(keys, sizeof keys);
}

std::size_t ways_of_this_processor() {
  if (!__builtin_cpu_supports("aes") || !__builtin_cpu_supports("avx2")) {
    return 1;
  }
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
  return (features & bit_VAES) != 0 ? 3 : 2;
}
#endif

}  // namespace

// FIPS 197, section 5.2.
AesKey::AesKey(const Seed& key) {
  std::array<std::uint32_t, 60> words{};
  std::memcpy(words.data(), key.data(), key.size());
  for (std::size_t i = 8; i < words.size(); ++i) {
    std::uint32_t carried = i % 4 == 0 ? aes_substitute(words[i - 1]) : words[i - 1];
    if (i % 8 == 0) {
      carried = std::rotr(carried, 8) ^ 1U << (i / 8 - 1);
    }
    words[i] = words[i - 8] ^ carried;
  }
  std::memcpy(rounds.data(), words.data(), sizeof rounds);
  wipe(words.data(), sizeof words);
}

std::span<const AesKeystream> aes_keystream_ways() {
#ifdef __x86_64__
  static constexpr std::array<AesKeystream, 3> ways{keystream_bitsliced,
                                                    keystream_with_instructions<OneBlock>,
                                                    keystream_with_instructions<TwoBlocks>};
  static const std::size_t usable = ways_of_this_processor();
  return std::span(ways).first(usable);
#else
  static constexpr std::array<AesKeystream, 1> ways{keystream_bitsliced};
  return ways;
#endif
}

void aes_keystream(std::uint8_t* out, std::size_t blocks, const AesKey& key, std::uint64_t nonce,
                   std::uint64_t first) {
  const auto ways = aes_keystream_ways();
  (uses_aes_instructions() ? ways.back() : ways.front())(out, blocks, key, nonce, first);
}

}  // namespace fetool::kernels
