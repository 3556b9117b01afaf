#pragma once

#include <vector>

#include "core/format/sodium.hpp"
#include "core/schemes/trio/sharing.hpp"

// What the three servers must agree on in one search. None draws anything fresh for it.
namespace fetool::trio {

// Each use of a key has a stream of its own. These numbers are part of the protocol.
enum class Use : std::uint16_t {
  check_zeros,
  word_zeros,
  check_seal,
  word_seal,
  sign_gate,
  low_bits,
  triple,
  triple_seal,
  opening_seal,  // A's. B's is the next.
  opening_seal_of_b,
  ids_seal,
  row_weights,
  table_pad,
  table_salt,
  label,
};

// One server's keys: with each of the other two, and at its own place one that it alone has.
struct Keys {
  std::size_t server = 0;
  std::array<Seed, server_count> with;

  // Those of one search. `sid` must be a digest of all that the search depends on, so that no
  // stream ever hides two different values.
  Keys for_search(const Digest& sid) const;

  random::Stream stream(std::size_t other, Use use, std::uint64_t index) const;
  // Of A and B, with each other.
  random::Stream holders_stream(Use use, std::uint64_t index) const {
    return stream(server == server_a ? server_b : server_a, use, index);
  }
  Seed seed(std::size_t other, Use use, std::uint64_t index) const;
  // What the three servers add cancels in their sum. To anyone else each part is a one-time pad.
  void add_zero_share(std::span<std::uint32_t> words, Use use, std::uint64_t index) const;
};

// Seals bytes under a stream, or opens them.
void toggle(std::span<std::uint8_t> bytes, random::Stream stream);

// How a search is cut into slices: some rows against all its probes. Within a slice, comparisons go
// by row, then probe, then rotation. None of it depends on the machine, or on where rows are kept.
struct Slicing {
  // The most probes times rotations.
  static constexpr std::size_t most_windows = 4096;

  std::size_t probes = 0;
  std::size_t rotations = 0;
  std::size_t rows = 0;
  std::vector<std::uint32_t> gate_bits;  // Of each kind of test.

  std::size_t rows_per_slice() const;
  std::size_t slices() const { return divide_up(rows, rows_per_slice()); }
  std::size_t rows_in(std::size_t slice) const;
  std::size_t comparisons_in(std::size_t slice) const {
    return rows_in(slice) * probes * rotations;
  }
  // The sign gates' batches, which are numbered through the whole search.
  std::size_t first_batch_of(std::size_t slice) const;
  std::size_t batches_in(std::size_t slice) const;
  // Of a bit for each comparison.
  std::size_t bit_bytes_in(std::size_t slice) const;
  std::size_t correction_bytes_in(std::size_t slice) const;
  bool has_two_tests() const { return gate_bits.size() == 2; }

  bool operator==(const Slicing&) const = default;
};

}  // namespace fetool::trio
