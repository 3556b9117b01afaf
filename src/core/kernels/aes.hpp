#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// AES-128 as a public permutation, on many secret blocks at once.
namespace fetool::kernels {

// Sixteen bytes, in little-endian halves.
struct AesBlock {
  std::uint64_t low;
  std::uint64_t high;

  AesBlock operator^(AesBlock other) const { return {low ^ other.low, high ^ other.high}; }
  bool operator==(const AesBlock&) const = default;
};

// The portable kernel keeps one bit of each of this many blocks in a vector.
constexpr std::size_t aes_batch = 128;
using AesBatch = std::array<AesBlock, aes_batch>;
using AesSchedule = std::array<AesBlock, 11>;

// For a public key only: this looks its bytes up in a table.
AesSchedule expand_aes_key(AesBlock key);

// Turns each block x into AES(x) ^ x, the function of Matyas, Meyer and Oseas, in constant time.
void aes_hash(AesBatch& blocks, const AesSchedule& schedule);

// Whether aes_hash runs on AES instructions: the processor has them, and the instruction set in use
// is not the portable one.
bool uses_aes_instructions();

// What it runs otherwise.
void aes_hash_bitsliced(AesBatch& blocks, const AesSchedule& schedule);

// The cipher alone, for a key of any length, and its S-box on four bytes. Neither uses a table.
void aes_encrypt_bitsliced(AesBatch& blocks, std::span<const AesBlock> round_keys);
std::uint32_t aes_substitute(std::uint32_t word);

}  // namespace fetool::kernels
