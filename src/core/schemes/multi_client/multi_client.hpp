#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/math/pairing/curve.hpp"

// Inner products over several clients' vectors with no authority: Chotard, Dufour Sans, Gay, Phan
// and Pointcheval, "Decentralized multi-client functional encryption for inner product". Each entry
// of a client's vector has its own secret pair s. Each client has a 2 x 2 matrix T, and these sum
// to zero: every two clients agree on a matrix by X25519, which one adds and the other subtracts.
namespace fetool::multi_client {

using pairing::G1;
using pairing::G2;
using pairing::Points;

using PublicKey = std::array<std::uint8_t, 32>;

// [u . s_j + x_j]_1 for each entry j, where [u]_1 is the hash of the label.
using Ciphertext = Points<G1>;
// [sum of y_j s_j + T v]_2, two points, where [v]_2 is the hash of all the clients' weights.
using KeyShare = Points<G2>;

PublicKey public_key(const Seed& seed);
// Bad input if `key` is one of the few with which no secret can be agreed.
void check_public_key(const PublicKey& key);

class Client {
 public:
  // `roster` holds each client's public key, and `index` is this client's place in it. `group`
  // names that roster and enters every hash, so that two groups share no masks or keys.
  Client(const pairing::Curve& curve, std::size_t length, const Seed& seed,
         std::span<const PublicKey> roster, std::size_t index, std::string_view group);

  // Deterministic. Two vectors under one label give their difference away.
  Ciphertext encrypt(std::string_view label, std::span<const std::int64_t> x,
                     std::int64_t bound_x) const;
  // `y` holds the weights of all clients, the first client's first.
  KeyShare share(std::span<const std::int64_t> y) const;

 private:
  const pairing::Curve* curve_;
  std::size_t index_;
  std::size_t clients_;
  std::string group_;
  pairing::Scalars s_;  // Two for each entry.
  pairing::Scalars t_;  // Row by row.
};

// The function key: the sum of one share from each client.
KeyShare combine(const pairing::Curve& curve, std::span<const KeyShare> shares);

// e(g1, g2) to the power <x, y>, for each row y of `weights` and its key. `ciphertexts` holds the
// points of all clients in order, and no weight's magnitude passes `bound_y`.
std::vector<pairing::Gt> evaluate(const pairing::Curve& curve, std::string_view group,
                                  std::string_view label, std::span<const G1> ciphertexts,
                                  std::span<const std::int64_t> weights,
                                  std::span<const KeyShare> keys, std::int64_t bound_y);

}  // namespace fetool::multi_client
