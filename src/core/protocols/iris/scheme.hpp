#pragma once

#include "core/protocol/login/token.hpp"
#include "core/protocols/iris/settings.hpp"
#include "core/schemes/rlwe/encryption.hpp"

// The mathematics of each party's step: section 7.4 of Adhikary and Karmakar, whose letters the
// comments use. README.md has the departures. The pads K_x and K_m, and in `iris` the master
// key, come from the token's seed.
namespace fetool::iris {

// The settings, with the tables of the inner-product scheme that they name.
struct Scheme : Settings {
  explicit Scheme(const Settings& settings) : Settings(settings), lattice(parameters) {}
  explicit Scheme(const Setup& setup) : Scheme(settings_of(setup)) {}

  rlwe::Scheme lattice;
};

// What the server keeps. Bits are a byte each.
struct Record {
  SecretBytes padded_code;  // S = X xor K_x
  SecretBytes padded_mask;  // T = M xor K_m
  VerifyingKey token_key{};
  SecretBuffer<std::int64_t> function_secret;  // For y = (-1)^S. Empty with a key server.
};

// The key server's answer to one challenge.
struct AttemptKeys {
  rlwe::PublicKey public_key;                  // For the client.
  SecretBuffer<std::int64_t> function_secret;  // For the server.
};

// How a live code compares with the enrolled one, at each rotation.
struct Counts {
  SecretBuffer<std::uint32_t> overlaps;        // d_2
  std::optional<rlwe::Ciphertext> ciphertext;  // Its inner product with y is d_1.
};

// Client.
Record make_record(const Scheme& scheme, const login::Token& token, const Template& eye);
// With no key server, `attempt_key` is null.
Counts count_bits(const Scheme& scheme, const login::Token& token, ByteView padded_mask,
                  const rlwe::PublicKey* attempt_key, const Template& live);

// Key server. The master key is wiped before this returns.
AttemptKeys make_attempt_keys(const Scheme& scheme, ByteView padded_code);

// Server. Bad input if the counts are what no pair of iris codes could give.
std::vector<Comparison> compare(const Scheme& scheme, const Record& record, const Counts& counts);

}  // namespace fetool::iris
