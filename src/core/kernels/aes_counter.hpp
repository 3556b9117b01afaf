#pragma once

#include "core/base/memory.hpp"
#include "core/kernels/aes.hpp"

// AES-256 in counter mode, under a secret key and in constant time. Without AES instructions it is
// some ten times slower than ChaCha20.
namespace fetool::kernels {

// Round keys, which wipe themselves. Making them takes a few microseconds.
struct AesKey {
  explicit AesKey(const Seed& key);
  AesKey(const AesKey&) = default;
  AesKey& operator=(const AesKey&) = default;
  ~AesKey() { wipe(rounds.data(), sizeof rounds); }

  std::array<AesBlock, 15> rounds{};
};

// Block i is the encryption of the two little-endian u64 first + i and nonce.
void aes_keystream(std::uint8_t* out, std::size_t blocks, const AesKey& key, std::uint64_t nonce,
                   std::uint64_t first);

// The ways that it may take on this processor, for tests: the portable one first, the quickest
// last.
using AesKeystream = decltype(&aes_keystream);
std::span<const AesKeystream> aes_keystream_ways();

}  // namespace fetool::kernels
