#pragma once

#include "core/protocols/monchi/scheme.hpp"

namespace fetool::monchi {

// A holder's step in a re-keying: it takes its share of each live template, closes the gaps, and
// encrypts the shares under the new key. The two holders' blocks add up to the new gallery.
class Reencryptor {
 public:
  // It borrows all three.
  Reencryptor(const Scheme& scheme, const bgv::KeyShare& old_share, const bgv::PublicKey& new_key);

  // Each returns the new blocks that are ready. Only the last of all may have empty slots.
  std::vector<bgv::Bundle> absorb(const bgv::Bundle& old_block, const bgv::Slots& live);
  std::vector<bgv::Bundle> finish();

 private:
  std::vector<bgv::Bundle> encrypt_first(std::size_t values);

  const Scheme& scheme_;
  const bgv::PublicKey& new_key_;
  PerWorker<bgv::Decryptor> decryptors_;
  Rows waiting_;
};

}  // namespace fetool::monchi
