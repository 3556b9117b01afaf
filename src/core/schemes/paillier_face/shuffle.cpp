#include "core/schemes/paillier_face/shuffle.hpp"

#include <algorithm>
#include <bit>

#include <sodium.h>

#include "core/base/parallel.hpp"

namespace fetool::paillier_face {
namespace {

// A Feistel network on pairs of digits, as in NIST's FF1 but with more rounds, and SipHash for its
// round function. A device so maps its 12,800 positions without listing all 755,200.
constexpr std::uint32_t left_radix = 800;
constexpr std::uint32_t right_radix = 944;
constexpr std::uint32_t feistel_rounds = 18;
static_assert(std::size_t{left_radix} * right_radix == ltp::reference_size);
static_assert(sizeof(ShuffleKey) == crypto_shorthash_siphash24_KEYBYTES);

// The radix is a constant, so the remainder is no division.
template <std::uint32_t Radix>
std::uint32_t mix(std::uint32_t digit, std::uint32_t other, std::uint32_t round,
                  const ShuffleKey& key) {
  const std::array<std::uint32_t, 1> input{round << 16 | other};
  std::uint64_t hash = 0;
  crypto_shorthash_siphash24(reinterpret_cast<std::uint8_t*>(&hash), bytes_of(input).data(),
                             sizeof input, key.data());
  return static_cast<std::uint32_t>((digit + hash / 2) % Radix);
}

std::uint32_t permute(std::uint32_t position, const ShuffleKey& key) {
  std::uint32_t left = position / right_radix;
  std::uint32_t right = position % right_radix;
  for (std::uint32_t round = 0; round < feistel_rounds; round += 2) {
    left = mix<left_radix>(left, right, round, key);
    right = mix<right_radix>(right, left, round + 1, key);
  }
  return left * right_radix + right;
}

// Batcher's merge exchange (Knuth, algorithm 5.2.2M), for values below 2^63.
void sort_obliviously(std::span<std::uint64_t> values) {
  const std::size_t top = std::bit_ceil(values.size()) / 2;
  const auto exchange = [values](std::size_t p, std::size_t r, std::size_t distance) {
    const std::size_t end = values.size() - distance;
    for (std::size_t run = r; run < end; run += 2 * p) {
      for (std::size_t at = run; at < std::min(run + p, end); ++at) {
        const std::uint64_t gap = values[at + distance] - values[at];
        const std::uint64_t move = gap & -(gap >> 63);
        values[at] += move;
        values[at + distance] -= move;
      }
    }
  };
  for (std::size_t p = top; p > 0; p /= 2) {
    exchange(p, 0, p);
    for (std::size_t q = top; q > p; q /= 2) {
      exchange(p, p, q - p);
    }
  }
}

template <class Entry>
SecretBuffer<std::uint64_t> sorted_entries(std::size_t count, Entry entry) {
  constexpr std::size_t per_task = 1600;
  SecretBuffer<std::uint64_t> entries(count);
  parallel_for(divide_up(count, per_task), [&](std::size_t task, std::size_t /*worker*/) {
    for (std::size_t at = task * per_task; at < std::min(count, (task + 1) * per_task); ++at) {
      entries[at] = entry(static_cast<std::uint32_t>(at));
    }
  });
  sort_obliviously(entries);
  return entries;
}

}  // namespace

ltp::Reference shuffle_reference(const ltp::Reference& reference, const ShuffleKey& key) {
  const auto entries = sorted_entries(reference.size(), [&](std::uint32_t at) {
    return std::uint64_t{permute(at, key)} << 16 | reference[at];
  });
  ltp::Reference shuffled(entries.size());
  std::ranges::transform(entries, shuffled.begin(),
                         [](std::uint64_t entry) { return static_cast<std::uint16_t>(entry); });
  return shuffled;
}

ltp::Probe shuffle_probe(const ltp::Probe& probe, const ShuffleKey& key) {
  const auto entries =
      sorted_entries(probe.size(), [&](std::uint32_t at) { return permute(probe[at], key); });
  ltp::Probe shuffled(entries.size());
  std::ranges::transform(entries, shuffled.begin(),
                         [](std::uint64_t entry) { return static_cast<std::uint32_t>(entry); });
  return shuffled;
}

}  // namespace fetool::paillier_face
