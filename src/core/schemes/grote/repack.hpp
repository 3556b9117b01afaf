#pragma once

#include "core/schemes/grote/gap_closer.hpp"
#include "core/schemes/grote/scheme.hpp"

// Moves a gallery to a new key and closes its gaps, without anyone seeing a template. The server
// adds a pad p to each plaintext x. The provider decrypts x + p, closes the gaps with the linear
// map L of a GapCloser, and encrypts L(x + p) under the new key. The server subtracts L(p).
//
// The new blocks hold the live templates in their old order, from position 0, and only the last
// may have empty places. Those hold zero, so enrolments can be added to them.
namespace fetool::grote {

// The limbs of a padded diagonal. A pad is uniform over nearly all of their 83 bits or more, so its
// range is at least 2^54 times any coefficient, which is at most the scale of 2^29.
constexpr std::size_t pad_limbs = 3;

// The server's first step, for the words of one old block. A seed serves one block, once.
std::vector<ckks::Ciphertext> pad_block(const Scheme& scheme, ring::ConstResidues block,
                                        const Seed& pad);

// A block under the new key: a sample for each diagonal.
using NewBlock = std::vector<ckks::Sample>;

// The provider's step.
class Reencryptor {
 public:
  // It borrows the scheme and the keys.
  Reencryptor(const Scheme& scheme, const ckks::SecretKey& old_key, const ckks::SecretKey& new_key,
              const Seed& randomness);

  // Each returns the new blocks that are ready, still padded. `live` is as GapCloser::add has it.
  std::vector<NewBlock> absorb(const std::vector<ckks::Ciphertext>& padded,
                               std::span<const std::uint32_t> live);
  std::vector<NewBlock> finish();

 private:
  std::vector<NewBlock> encrypt_if(bool ready);

  const Scheme& scheme_;
  const ckks::SecretKey& old_key_;
  const ckks::SecretKey& new_key_;
  Seed randomness_;
  std::uint64_t blocks_made_ = 0;
  GapCloser closer_;
};

// The server's last step.
class PadRemover {
 public:
  // Both must be just what the earlier steps had. With any others the new blocks become noise, and
  // nothing here can tell.
  struct OldBlock {
    Seed pad;
    std::vector<std::uint32_t> live;
  };
  using OldBlockAt = std::function<OldBlock(std::size_t index)>;

  // It borrows the scheme, and asks for each of the old blocks once, in order, as it needs them.
  PadRemover(const Scheme& scheme, std::size_t old_blocks, OldBlockAt old_block_at);

  // Whether another new block is due.
  bool expects_block();
  // Takes the pad off the next new block, and returns the number of its templates. Bad input if
  // none is due.
  std::size_t unpad(NewBlock& block);

 private:
  const Scheme& scheme_;
  std::size_t old_blocks_;
  OldBlockAt old_block_at_;
  std::size_t next_old_ = 0;
  GapCloser closer_;
};

}  // namespace fetool::grote
