#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/math/bigint/limbs.hpp"

// Inner products from Paillier's assumption: the scheme of Agrawal, Libert and Stehle (2016), and
// the multi-input scheme that Abdalla, Catalano, Fiore, Gay and Ursu (2018) build on it. Figures 2
// and 3 of the FENTEC report D5.3 state both. Residues modulo N^2 are as in bigint::SquareRing.
namespace fetool::paillier_ipfe {

using bigint::Limbs;
using bigint::LimbView;
using Values = std::span<const std::int64_t>;

struct Parameters {
  std::size_t modulus_bits;
  std::size_t clients;  // 1 in the single-input scheme.
  std::size_t length;   // Of one client's vector.
  std::int64_t bound_x;
  std::int64_t bound_y;

  std::size_t weights() const { return clients * length; }
  std::size_t modulus_limbs() const { return modulus_bits / bigint::limb_bits; }
  std::size_t residue_limbs() const { return 2 * modulus_limbs(); }
  std::size_t ciphertext_limbs() const { return (length + 1) * residue_limbs(); }
  std::size_t comb_limbs() const;
  // Of a client's d = <y, s>, in two's complement.
  std::size_t key_bits() const;
  std::size_t key_limbs() const { return bigint::limbs_for(key_bits()); }
};

struct MasterKey {
  Limbs n;
  Seed seed;  // Stands for every client's s and pads.
};

struct EncryptionKey {
  Limbs n;
  Limbs combs;  // Of g, and of each h_j = g^(s_j).
};

struct FunctionKey {
  SecretBuffer<std::int64_t> y;
  Limbs d;  // One for each client.
  Limbs z;  // <y, u> modulo N, for the pads u of one label; 0 in the single-input scheme.
};

// Makes the keys of one setup. The factors of N die with it.
class Dealer {
 public:
  Dealer(const Parameters& parameters, const Seed& randomness);
  Dealer(const Dealer&) = delete;
  Dealer& operator=(const Dealer&) = delete;
  ~Dealer();

  const MasterKey& master_key() const { return master_; }
  EncryptionKey encryption_key(std::size_t client) const;

 private:
  struct Group;
  Parameters parameters_;
  MasterKey master_;
  std::unique_ptr<Group> group_;
};

// The secret from which a client derives its pads.
Seed client_secret(const MasterKey& master, std::size_t client);

// A client's pads u under one label. Two vectors under the same pads give away their difference.
Limbs pads_for(const Parameters& parameters, const Seed& client_secret, std::string_view label);

// A ciphertext for each row of `x`, end to end. The single-input scheme has no `pads`.
Limbs encrypt(const Parameters& parameters, const EncryptionKey& key, Values x, LimbView pads,
              const Seed& randomness);

// A key for each row of `y`. The single-input scheme has no `label`.
std::vector<FunctionKey> derive_keys(const Parameters& parameters, const MasterKey& master,
                                     Values y, std::optional<std::string_view> label);

// `ciphertexts` has one from each client in order, for each of any number of rows. Gives each
// row's result under each key; nothing if they do not fit together, or a result is out of range.
std::optional<std::vector<mpz_class>> decrypt(const Parameters& parameters, LimbView n,
                                              std::span<const FunctionKey> keys,
                                              std::span<const LimbView> ciphertexts);

}  // namespace fetool::paillier_ipfe
