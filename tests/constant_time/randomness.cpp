#include "constant_time/randomness.hpp"

#include <cstring>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include <sys/types.h>

#include "constant_time/watch.hpp"
#include "core/kernels/aes_counter.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::watch {

const kernels::Kernels& real_kernels() asm("__real__ZN6fetool7kernels6activeEv");
const kernels::Kernels& watched_kernels() asm("__wrap__ZN6fetool7kernels6activeEv");
using AesKeystream = decltype(kernels::aes_keystream);
AesKeystream real_aes asm("__real__ZN6fetool7kernels13aes_keystreamEPhmRKNS0_6AesKeyEmm");
AesKeystream watched_aes asm("__wrap__ZN6fetool7kernels13aes_keystreamEPhmRKNS0_6AesKeyEmm");
ssize_t seeded_bytes(std::uint8_t* out, std::size_t size, unsigned flags) asm("__wrap_getrandom");

namespace {

std::mutex randomness_guard;
bool keystream_is_watched = false;
std::set<Uint128> group_starts;
std::size_t groups_made = 0;

void remember_groups(const std::uint8_t* bytes, std::size_t groups, std::size_t group_bytes) {
  const std::scoped_lock lock(randomness_guard);
  for (std::size_t group = 0; group < groups; ++group) {
    Uint128 start = 0;
    std::memcpy(&start, bytes + group * group_bytes, sizeof start);
    group_starts.insert(start);
  }
  groups_made += groups;
}

template <class... Rest>
void remember_keystream(std::uint8_t* out, std::size_t groups, Rest... rest) {
  real_kernels().keystream(out, groups, rest...);
  remember_groups(out, groups, kernels::keystream_group);
}

}  // namespace

// Every batch of the sampler is a multiple of 8 blocks.
void watched_aes(std::uint8_t* out, std::size_t blocks, const kernels::AesKey& key,
                 std::uint64_t nonce, std::uint64_t first) {
  real_aes(out, blocks, key, nonce, first);
  if (keystream_is_watched) {
    remember_groups(out, divide_up(blocks, 8), 8 * sizeof(kernels::AesBlock));
  }
}

const kernels::Kernels& watched_kernels() {
  if (!keystream_is_watched) {
    return real_kernels();
  }
  static const kernels::Kernels watched = [] {
    kernels::Kernels table = real_kernels();
    table.keystream = remember_keystream;
    return table;
  }();
  return watched;
}

ssize_t seeded_bytes(std::uint8_t* out, std::size_t size, unsigned /*flags*/) {
  static std::mt19937 generator(1);
  const std::scoped_lock lock(randomness_guard);
  for (std::size_t i = 0; i < size; ++i) {
    out[i] = static_cast<std::uint8_t>(generator());
  }
  conceal_bytes({out, size});
  return static_cast<ssize_t>(size);
}

void watch_keystream() {
  keystream_is_watched = true;
}

KeystreamCounts take_keystream_counts() {
  const std::size_t groups = std::exchange(groups_made, 0);
  return {groups, groups - std::exchange(group_starts, {}).size()};
}

}  // namespace fetool::watch
