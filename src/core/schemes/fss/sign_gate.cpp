#include "core/schemes/fss/sign_gate.hpp"

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "core/base/declassify.hpp"
#include "core/random/stream.hpp"

namespace fetool::fss {
namespace {

using kernels::AesBatch;
using kernels::AesBlock;

// A node of the tree is a 127-bit seed above a control bit. Child b is the hash of the seed above
// b.
AesBlock with_low_bit(AesBlock node, std::uint64_t bit) {
  return {(node.low & ~std::uint64_t{1}) | bit, node.high};
}

AesBlock kept_if(AesBlock block, std::uint64_t bit) {
  return {block.low & (0 - bit), block.high & (0 - bit)};
}

struct BitRow {
  std::array<std::uint8_t, batch_size / 8> bytes;

  std::uint64_t operator[](std::size_t lane) const { return bytes[lane / 8] >> lane % 8 & 1; }
  void flip_if(std::size_t lane, std::uint64_t bit) {
    bytes[lane / 8] ^= static_cast<std::uint8_t>(bit << lane % 8);
  }
};

// A batch's corrections are its AES key, a Level for each level of the tree, and one for the leaf.
// A key of its own for each batch keeps a search for seeds from attacking many batches at once.
struct Level {
  AesBatch blocks;  // Added to the left child, or the leaf, of a node whose control bit is set.
  BitRow flips;  // How the right child's control bit differs; at the leaf, msb(r) under the pads.
};

enum Purpose : std::uint16_t { roots_purpose, masks_purpose, hash_key_purpose };

template <class Plain>
struct Wiped : Plain {
  Wiped() = default;
  Wiped(const Seed& seed, Purpose purpose, std::uint64_t batch) {
    random::Stream(seed, purpose, batch)
        .fill({reinterpret_cast<std::uint8_t*>(this), sizeof(Plain)});
  }
  Wiped(const Wiped&) = delete;
  Wiped& operator=(const Wiped&) = delete;
  ~Wiped() { wipe(this, sizeof(Plain)); }
};

struct Masks {
  Batch<std::uint32_t> shares;
  BitRow pads;
};

// The low `count` bits, for a secret count below 128.
AesBlock bits_below(std::uint64_t count) {
  const std::uint64_t part = (std::uint64_t{1} << count % 64) - 1;
  const std::uint64_t in_high_half = 0 - count / 64;
  return {part | in_high_half, part & in_high_half};
}

void check_size(std::size_t size, std::size_t expected) {
  if (size != expected) {
    throw std::length_error("corrections of the wrong size");
  }
}

}  // namespace

SignGate::SignGate(unsigned bits) : bits_(bits) {
  if (bits < least_bits || bits > most_bits) {
    throw std::out_of_range("width of the sign gate");
  }
}

std::size_t SignGate::correction_bytes() const {
  return sizeof(AesBlock) + (levels() + 1) * sizeof(Level);
}

// A level's correction tells a holder the hash of a child of the other's seed, so a guess at a
// 127-bit seed costs one call of AES, and is tried on every level of every key of a batch at once.
// A call is 160 S-boxes of over 100 gates and 36 column mixes of about 90, which is over 2^14.
int SignGate::security_bits() const {
  constexpr double seed_bits = 127;
  constexpr double aes_gate_bits = 14;
  const auto targets = static_cast<double>(batch_size * (levels() + 1));
  return static_cast<int>(seed_bits - std::log2(targets) + aes_gate_bits);
}

void SignGate::deal(const std::array<Seed, 2>& seeds, std::uint64_t batch,
                    std::span<std::uint8_t> corrections) const {
  check_size(corrections.size(), correction_bytes());
  const Wiped<AesBlock> hash_key(seeds[0], hash_key_purpose, batch);
  declassify(&hash_key, sizeof hash_key);
  std::memcpy(corrections.data(), static_cast<const AesBlock*>(&hash_key), sizeof(AesBlock));
  const kernels::AesSchedule schedule = kernels::expand_aes_key(hash_key);

  Wiped<Masks> masks(seeds[0], masks_purpose, batch);
  const Wiped<Masks> other_masks(seeds[1], masks_purpose, batch);
  Wiped<AesBatch> left[2] = {{seeds[0], roots_purpose, batch}, {seeds[1], roots_purpose, batch}};
  Wiped<AesBatch> right[2];
  // Holder 1's control bits. On the path, holder 0's are their opposites.
  Wiped<Batch<std::uint8_t>> controls;
  const auto descend = [&](std::size_t lane, AesBlock first, AesBlock second) {
    left[0][lane] = with_low_bit(first, 0);
    right[0][lane] = with_low_bit(first, 1);
    left[1][lane] = with_low_bit(second, 0);
    right[1][lane] = with_low_bit(second, 1);
    controls[lane] = second.low & 1;
  };
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    masks.shares[lane] += other_masks.shares[lane];
    descend(lane, left[0][lane], with_low_bit(left[1][lane], 1));
  }

  Level level;
  for (unsigned depth = 0; depth <= levels(); ++depth) {
    level.flips = {};
    kernels::aes_hash(left[0], schedule);
    kernels::aes_hash(left[1], schedule);
    if (depth < levels()) {
      kernels::aes_hash(right[0], schedule);
      kernels::aes_hash(right[1], schedule);
      for (std::size_t lane = 0; lane < batch_size; ++lane) {
        // Off the path the holders' nodes become equal. On it, their control bits differ.
        const std::uint64_t way = turn(masks.shares[lane], depth);
        const AesBlock left_gap = left[0][lane] ^ left[1][lane];
        const AesBlock both_gaps = left_gap ^ right[0][lane] ^ right[1][lane];
        const std::uint64_t flip = ~both_gaps.low & 1;
        const AesBlock block =
            with_low_bit(left_gap ^ kept_if(both_gaps, way ^ 1), (left_gap.low & 1) ^ way ^ 1);
        level.blocks[lane] = block;
        level.flips.flip_if(lane, flip);
        const auto child = [&](std::size_t holder) {
          return left[holder][lane] ^ kept_if(left[holder][lane] ^ right[holder][lane], way) ^
                 kept_if(block ^ AesBlock{flip & way, 0}, controls[lane] ^ holder ^ 1);
        };
        descend(lane, child(0), child(1));
      }
    } else {
      for (std::size_t lane = 0; lane < batch_size; ++lane) {
        const std::uint32_t r = masks.shares[lane];
        level.blocks[lane] = left[0][lane] ^ left[1][lane] ^ bits_below(r % 128);
        level.flips.flip_if(lane,
                            (r >> (bits_ - 1) & 1) ^ masks.pads[lane] ^ other_masks.pads[lane]);
      }
    }
    std::memcpy(&corrections[sizeof(AesBlock) + depth * sizeof level], &level, sizeof level);
  }
}

void SignGate::mask(const Seed& seed, std::uint64_t first_key,
                    std::span<std::uint32_t> shares) const {
  for_each_batch(first_key, shares.size(),
                 [&](std::uint64_t batch, std::size_t lane, std::size_t at, std::size_t count) {
                   const Wiped<Masks> masks(seed, masks_purpose, batch);
                   for (std::size_t i = 0; i < count; ++i) {
                     shares[at + i] = (shares[at + i] + masks.shares[lane + i]) & value_mask();
                   }
                 });
}

Batch<std::uint8_t> SignGate::evaluate(unsigned holder, const Seed& seed, std::uint64_t batch,
                                       ByteView corrections,
                                       const Batch<std::uint32_t>& opened) const {
  check_size(corrections.size(), correction_bytes());
  AesBlock hash_key;
  std::memcpy(&hash_key, corrections.data(), sizeof hash_key);
  const kernels::AesSchedule schedule = kernels::expand_aes_key(hash_key);

  const Wiped<Masks> masks(seed, masks_purpose, batch);
  Wiped<AesBatch> nodes(seed, roots_purpose, batch);
  Wiped<Batch<std::uint8_t>> controls;
  Batch<std::uint8_t> answers;
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    nodes[lane] = with_low_bit(nodes[lane], turn(opened[lane], 0));
    controls[lane] = static_cast<std::uint8_t>(holder);
    answers[lane] = static_cast<std::uint8_t>(masks.pads[lane]);
  }

  Level level;
  for (unsigned depth = 0;; ++depth) {
    std::memcpy(&level, &corrections[sizeof hash_key + depth * sizeof level], sizeof level);
    kernels::aes_hash(nodes, schedule);
    if (depth == levels()) {
      break;
    }
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      const std::uint64_t way = turn(opened[lane], depth);
      const AesBlock block = level.blocks[lane] ^ AesBlock { level.flips[lane] & way, 0 };
      const AesBlock child = nodes[lane] ^ kept_if(block, controls[lane]);
      // We turn left, and the path to r goes through the parent but not this child: r is greater.
      answers[lane] ^= static_cast<std::uint8_t>(~way & (controls[lane] ^ child.low) & 1);
      controls[lane] = child.low & 1;
      nodes[lane] = with_low_bit(child, turn(opened[lane], depth + 1));
    }
  }
  for (std::size_t lane = 0; lane < batch_size; ++lane) {
    const std::uint32_t value = opened[lane];
    const AesBlock leaf = nodes[lane] ^ kept_if(level.blocks[lane], controls[lane]);
    const std::uint64_t below = (value % 128 < 64 ? leaf.low : leaf.high) >> value % 64;
    const std::uint64_t known = level.flips[lane] ^ ~value >> (bits_ - 1);
    answers[lane] ^= static_cast<std::uint8_t>((below ^ (known & holder)) & 1);
  }
  return answers;
}

}  // namespace fetool::fss
