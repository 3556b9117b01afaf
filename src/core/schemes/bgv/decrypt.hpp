#pragma once

#include "core/schemes/bgv/keys.hpp"
#include "core/schemes/bgv/scores.hpp"

// A holder decrypts to an additive share modulo t. Its share modulo q is uniform, and it centres
// and reduces that alone, so the noise is never opened and needs no flooding. The two shares add up
// to the message, or with probability |noise| / q to the message plus or minus one.
//
// For let v = m + t e be the plaintext, below q / 2 in size. The two centred shares add up to v +
// kq. k is 0 unless the first lies within |v| of an end of its range, and then it is 1 or -1. As q
// is 1 modulo t, the sum is m + k modulo t.
namespace fetool::bgv {

// One holder's part in decrypting, with its working space. Shares are from 0 to t - 1.
class Decryptor {
 public:
  // One for each thread. It borrows both arguments.
  Decryptor(const Context& context, const KeyShare& share);

  // A share for each of scores.slots.
  void share_scores(const EncryptedScores& scores, std::span<std::uint32_t> out);

  // Shares of one part of the templates in `slots`, put in their places in `rows`, a vector a slot.
  void share_templates(const Bundle& block, std::size_t part, const Slots& slots,
                       std::span<std::int32_t> rows);

 private:
  const Context* context_;
  const KeyShare* share_;
  SecretBuffer<std::uint32_t> residues_;
  SecretBuffer<std::uint32_t> polynomial_;
};

}  // namespace fetool::bgv
