#pragma once

#include <bit>
#include <vector>

#include "core/schemes/ot/extension.hpp"

// Choices of one among several options, from a transfer for each bit of the option's number, after
// Naor and Pinkas (STOC 1999). The sender gets a pad for every option, and the receiver only the
// one that it chose. A number that is no option gets it nothing.
//
// A pad is the sum, over those bits, of H(row, tweak) = P(P(row) + tweak) + P(row). That is the
// tweakable correlation-robust hash of Guo, Katz, Wang and Yu (S&P 2020), with AES for P. The tweak
// has the transfer's index and the whole option: without that, the pads of four options would add
// up to 0. The keys of AES come from the request's digest, and the outer one changes often, so that
// one guess tests few pads.
namespace fetool::ot {

// Up to 128 choices, each among as many options.
struct Batch {
  std::size_t first = 0;  // Among all the choices.
  std::size_t count = 0;
  std::uint32_t options = 0;
  std::size_t first_block = 0;  // Bit b of its choices is in block first_block + b.

  std::size_t bits() const { return std::bit_width(options - 1); }
};

// Which transfers serve which choices.
struct Plan {
  std::vector<Batch> batches;
  std::size_t choices = 0;
  std::size_t blocks = 0;

  void add(std::size_t count, std::uint32_t options);
  // What request_transfers takes.
  SecretBuffer<Block> bits_of(std::span<const std::uint32_t> chosen) const;
};

// The pads of one batch, each of `words` words. Transfers may carry many messages under the same
// choices, and `message` numbers them.
class Pads {
 public:
  // It borrows the transfers.
  Pads(const Transfers& transfers, const Batch& batch, std::uint16_t message, std::size_t words);

  // Each gives a pad for each choice of the batch, and they last until the next call.
  std::span<const std::uint64_t> of_option(std::uint32_t option);
  // For the receiver. `chosen` is the batch's own.
  std::span<const std::uint64_t> of_choices(std::span<const std::uint32_t> chosen);

 private:
  // Bit b of `sides` says whose keys serve bit b.
  std::span<const std::uint64_t> make(std::uint32_t sides, std::span<const std::uint32_t> options);

  const Transfers& transfers_;
  Batch batch_;
  std::size_t words_;
  std::vector<kernels::AesSchedule> schedules_;
  SecretBuffer<Lanes> scratch_;
  SecretBuffer<std::uint64_t> pads_;
};

}  // namespace fetool::ot
