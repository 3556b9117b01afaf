#include "core/random/noise.hpp"

namespace fetool::random {

Expansion quickest_expansion() {
  return kernels::uses_aes_instructions() ? Expansion::aes : Expansion::chacha;
}

NoiseKey::NoiseKey(const Seed& seed, Expansion expansion) : seed_(seed) {
  if (expansion == Expansion::aes) {
    Seed own;
    Stream(seed, noise_key_purpose, 0).fill(own);
    aes_.emplace(own);
  }
}

NoiseStream::NoiseStream(const NoiseKey& key, std::uint16_t purpose, std::uint64_t index)
    : key_(key), chacha_(key.seed_, purpose, index), nonce_(std::uint64_t{purpose} << 48 | index) {}

void NoiseStream::sample(const Gaussian& gaussian, std::span<std::int64_t> out) {
  if (!key_.aes_) {
    gaussian.sample(chacha_, out);
    return;
  }
  gaussian.sample_lean(
      [this, &key = *key_.aes_](std::span<std::uint8_t> bits) {
        const std::size_t blocks = bits.size() / sizeof(kernels::AesBlock);
        kernels::aes_keystream(bits.data(), blocks, key, nonce_, next_block_);
        next_block_ += blocks;
      },
      out);
}

}  // namespace fetool::random
