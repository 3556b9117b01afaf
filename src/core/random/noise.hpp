#pragma once

#include <optional>

#include "core/kernels/aes_counter.hpp"
#include "core/random/gaussian.hpp"

namespace fetool::random {

// The two ways from a seed to Gaussian samples. Each gives the same samples on every processor, so
// a stored seed must say which is its own.
enum class Expansion {
  chacha,  // A Stream, and Gaussian::sample.
  aes,     // AES-256, and Gaussian::sample_lean. Three times as quick with AES instructions.
};

// For a new seed, on this processor.
Expansion quickest_expansion();

// A seed, made ready for many streams of noise.
class NoiseKey {
 public:
  // The AES key is what the seed's stream (noise_key_purpose, 0) gives.
  static constexpr std::uint16_t noise_key_purpose = 0xffff;

  NoiseKey(const Seed& seed, Expansion expansion);

 private:
  friend class NoiseStream;

  Seed seed_;
  std::optional<kernels::AesKey> aes_;
};

// Each (purpose, index) of a key is independent of the others, as with Stream.
class NoiseStream {
 public:
  // index < 2^48. The key must outlive the stream.
  NoiseStream(const NoiseKey& key, std::uint16_t purpose, std::uint64_t index);

  void sample(const Gaussian& gaussian, std::span<std::int64_t> out);

 private:
  const NoiseKey& key_;
  Stream chacha_;
  std::uint64_t nonce_;
  std::uint64_t next_block_ = 0;
};

}  // namespace fetool::random
