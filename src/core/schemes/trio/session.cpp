#include "core/schemes/trio/session.hpp"

#include <algorithm>
#include <bit>

#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::trio {

Keys Keys::for_search(const Digest& sid) const {
  Keys bound{server};
  for (std::size_t other = 0; other < server_count; ++other) {
    Digest key = digest_of({label("fetool trio search key"), with[other], sid});
    std::ranges::copy(key, bound.with[other].begin());
    wipe(key.data(), key.size());
  }
  return bound;
}

random::Stream Keys::stream(std::size_t other, Use use, std::uint64_t index) const {
  return {with.at(other), static_cast<std::uint16_t>(use), index};
}

Seed Keys::seed(std::size_t other, Use use, std::uint64_t index) const {
  Seed drawn;
  stream(other, use, index).fill(drawn);
  return drawn;
}

void Keys::add_zero_share(std::span<std::uint32_t> words, Use use, std::uint64_t index) const {
  for (std::size_t other = 0; other < server_count; ++other) {
    if (other == server) {
      continue;
    }
    const Words pads = draw_words(stream(other, use, index), words.size());
    const std::uint32_t sign = server < other ? 1 : 0U - 1;
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] += sign * pads[i];
    }
  }
}

void toggle(std::span<std::uint8_t> bytes, random::Stream stream) {
  SecretBytes pad(bytes.size());
  stream.fill(pad);
  std::ranges::transform(bytes, pad, bytes.begin(), std::bit_xor());
}

// A slice's corrections stay in the cache, and the kernel takes four rows at a time.
std::size_t Slicing::rows_per_slice() const {
  return std::bit_floor(std::max<std::size_t>(most_windows / (probes * rotations), 4));
}

std::size_t Slicing::rows_in(std::size_t slice) const {
  return std::min(rows_per_slice(), rows - slice * rows_per_slice());
}

std::size_t Slicing::first_batch_of(std::size_t slice) const {
  return slice * batches_in(0);
}

std::size_t Slicing::batches_in(std::size_t slice) const {
  return divide_up(comparisons_in(slice), fss::batch_size);
}

std::size_t Slicing::bit_bytes_in(std::size_t slice) const {
  return batches_in(slice) * fss::batch_size / 8;
}

std::size_t Slicing::correction_bytes_in(std::size_t slice) const {
  std::size_t bytes = 0;
  for (const std::uint32_t bits : gate_bits) {
    bytes += batches_in(slice) * fss::SignGate(bits).correction_bytes();
  }
  return bytes;
}

}  // namespace fetool::trio
