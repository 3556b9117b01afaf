#pragma once

#include <array>
#include <span>

#include "core/base/memory.hpp"
#include "core/random/stream.hpp"

// Shamir's sharing of degree 1 over wrapping 32-bit words, at the points 1, -1 and infinity. With a
// uniform r, the servers A, B and C hold v + r, v - r and r. Whatever they work out together is
// twice the value, and so is right modulo 2^31.
namespace fetool::trio {

using Words = SecretBuffer<std::uint32_t>;

constexpr std::size_t server_a = 0;
constexpr std::size_t server_b = 1;
constexpr std::size_t server_c = 2;
constexpr std::size_t server_count = 3;

// What a server multiplies by. X and Y are its shares of x and y, and sums are over the servers.
struct Weights {
  std::uint32_t product;  // The sum of product * X * Y is 2xy.
  std::uint32_t one;      // Its share of 1. The sum of one * X is 2x.
  std::uint32_t linear;   // The sum of linear * X is 0 just if the shares lie on a line.
};
constexpr std::array<Weights, server_count> weights_of{
    {{1, 1, 1}, {1, 1, 0U - 1}, {0U - 2, 0, 0U - 2}}};

Words draw_words(random::Stream stream, std::size_t count);

// Some values as they travel: A's shares, B's, and the seed of C's. A server has only its own.
struct Shared {
  std::array<Words, 2> words;
  Seed seed;

  static Shared of(std::span<const std::uint32_t> values, const Seed& seed);
  Words share_of(std::size_t server, std::size_t count) const;
};

// Moves a server's shares to another line through the same values. All three draw the same stream.
void refresh(std::size_t server, std::span<std::uint32_t> shares, random::Stream stream);

// Turns a survivor's shares into its term of the lost server's. Both survivors draw the same `pad`,
// which hides each term and cancels in their sum.
void to_recovery_term(std::size_t survivor, std::size_t lost, std::span<std::uint32_t> shares,
                      random::Stream pad);
// Turns one term into the lost shares.
void recover(std::size_t lost, std::span<std::uint32_t> term, std::span<const std::uint32_t> other);

}  // namespace fetool::trio
