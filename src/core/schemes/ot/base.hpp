#pragma once

#include <array>

#include "core/format/sodium.hpp"
#include "core/kernels/aes.hpp"

// 128 oblivious transfers of random keys, in two messages, on ristretto255. This is the endemic
// transfer of Masny and Rindal (CCS 2019), with Diffie and Hellman's key agreement. One point of
// the sender's serves all 128, so each key is hashed with its place, as McQuoid, Rosulek and Roy
// require of a batch (Asiacrypt 2021).
//
// `context` names the session, and must be the same at both ends.
namespace fetool::ot {

using Block = kernels::AesBlock;
using Point = std::array<std::uint8_t, 32>;

constexpr std::size_t base_count = 128;

// The receiver's message: two uniform points for each transfer.
using Opening = std::array<std::array<Point, 2>, base_count>;
using BaseKeys = std::array<Seed, base_count>;

// Whether it is a point of the group other than the neutral one.
bool is_proper(const Point& point);

inline std::uint64_t bit_of(Block block, std::size_t index) {
  return (index < 64 ? block.low : block.high) >> index % 64 & 1;
}

// It draws its choices and all else from a seed, so that is all it must keep between its steps.
class BaseReceiver {
 public:
  BaseReceiver(const Seed& seed, const Digest& context);

  // Bit i is the choice in transfer i.
  Block choices() const;
  Opening open() const;
  // The chosen keys. Bad input unless the sender's point is proper.
  BaseKeys finish(const Point& answer) const;

 private:
  Digest context_;
  SecretBytes drawn_;
};

struct BaseSent {
  Point answer{};
  std::array<BaseKeys, 2> keys;  // For the choices 0 and 1.
};

// Bad input if the opening has anything but points.
BaseSent send_base(const Opening& opening, const Seed& seed, const Digest& context);

}  // namespace fetool::ot
