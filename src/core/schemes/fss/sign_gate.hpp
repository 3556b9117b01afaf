#pragma once

#include <array>
#include <span>

#include "core/base/memory.hpp"
#include "core/kernels/aes.hpp"

// Function secret sharing of the sign of a masked number. Two holders open x + r modulo 2^bits,
// and each then finds, alone, one share of the bit [x >= 0].
//
// It stands for the interval gate of the Monchi paper's section 3.5. Take x as (x + r) - r: the low
// bits borrow from the top one just if low(x + r) < low(r). So the sign of x is
// msb(x + r) ^ msb(r) ^ [low(x + r) < low(r)]. The comparison is the tree of Boyle, Gilboa and
// Ishai's point function (2016), whose control bits are shares of "this node is on the path to
// low(r)". A number is less if it leaves that path to the left. The last seven levels are one
// 128-bit leaf. The answer is exact for every x from -2^(bits - 1) to 2^(bits - 1) - 1.
//
// A key is for one use. Keys come in numbered batches. A holder's secrets for every batch (root
// seeds, shares of r, and pads for the answers) are expanded from its seed. The rest, the
// corrections, is the same for both holders and says nothing without both seeds.
namespace fetool::fss {

constexpr std::size_t batch_size = kernels::aes_batch;

template <class Value>
using Batch = std::array<Value, batch_size>;

// The gate for numbers of one width. It holds no key: the dealer and each holder bring their seeds.
class SignGate {
 public:
  static constexpr unsigned least_bits = 8;
  static constexpr unsigned most_bits = 32;

  explicit SignGate(unsigned bits);

  unsigned bits() const { return bits_; }
  // 2^bits - 1
  std::uint32_t value_mask() const { return ~0U >> (32 - bits_); }
  // log2 of the gates that it takes one holder to unmask some one number of a batch.
  int security_bits() const;
  // Of one batch.
  std::size_t correction_bytes() const;

  // The dealer's step: one batch's corrections, from both holders' seeds.
  void deal(const std::array<Seed, 2>& seeds, std::uint64_t batch,
            std::span<std::uint8_t> corrections) const;

  // Adds the holder's shares of r to its shares of x, for the keys numbered from `first_key`.
  void mask(const Seed& seed, std::uint64_t first_key, std::span<std::uint32_t> shares) const;

  // The holder's share, 0 or 1, of [x >= 0] for each x + r. The two shares add up modulo 2.
  Batch<std::uint8_t> evaluate(unsigned holder, const Seed& seed, std::uint64_t batch,
                               ByteView corrections, const Batch<std::uint32_t>& opened) const;

 private:
  unsigned levels() const { return bits_ - least_bits; }
  // Which way the path to `value` leaves a level of the tree. From the leaf there is one way, 0.
  std::uint64_t turn(std::uint32_t value, unsigned level) const {
    return level < levels() ? value >> (bits_ - 2 - level) & 1 : 0;
  }

  unsigned bits_;
};

// Calls visit(batch, first lane, first index, count) for each batch that `count` keys touch.
template <class Visit>
void for_each_batch(std::uint64_t first_key, std::size_t count, Visit visit) {
  for (std::size_t done = 0; done < count;) {
    const std::size_t lane = (first_key + done) % batch_size;
    const std::size_t taken = std::min(batch_size - lane, count - done);
    visit((first_key + done) / batch_size, lane, done, taken);
    done += taken;
  }
}

}  // namespace fetool::fss
