#pragma once

#include <span>

#include "core/base/memory.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::random {

// A seed, expanded: ChaCha20 under the nonce purpose * 2^48 + index, in the kernel's word order.
// Each (purpose, index) is an independent stream, so work can be split by row with the same result
// on any number of threads. Keys hold seeds, which makes these bytes part of the file formats.
class Stream {
 public:
  // index < 2^48
  Stream(const Seed& seed, std::uint16_t purpose, std::uint64_t index);

  // The bytes do not depend on how they are divided among calls.
  void fill(std::span<std::uint8_t> out);

  // Uniform in [0, bound), by rejection. What is rejected says nothing of what is kept.
  void fill_below(std::span<std::uint32_t> out, std::uint32_t bound);

 private:
  Seed key_;
  std::uint64_t nonce_;
  std::uint64_t next_group_ = 0;
  SecretArray<kernels::keystream_group> spare_;
  std::size_t spare_left_ = 0;
};

}  // namespace fetool::random
