#pragma once

#include "core/format/identity.hpp"
#include "core/schemes/rlwe/encryption.hpp"
#include "core/workflows/iris/settings.hpp"

// The mathematics of each party's step, on typed values: section 7.4 of Adhikary and Karmakar,
// whose letters the comments use. docs/iris.md has the departures.
namespace fetool::iris {

// The user's. The pads K_x and K_m, a signing key, and in `iris` the master key, all come from
// the seed.
struct Token {
  store::Tag enrolment{};
  Seed seed;
  std::string encoder;  // What made the enrolled code; empty if its file did not say.

  SigningKey signing_key() const;
};

// What the server keeps. Bits are a byte each.
struct Record {
  SecretBytes padded_code;  // S = X xor K_x
  SecretBytes padded_mask;  // T = M xor K_m
  VerifyingKey token_key{};
  SecretBuffer<std::int64_t> function_secret;  // For y = (-1)^S. Empty with a key server.
};

struct Enrolment {
  Token token;
  Record record;
};

struct Challenge {
  store::Tag tag{};
  store::Tag enrolment{};
  SecretBytes padded_mask;
};

// The key server's answer to one challenge.
struct AttemptKeys {
  rlwe::PublicKey public_key;                  // For the client.
  SecretBuffer<std::int64_t> function_secret;  // For the server.
};

struct Probe {
  store::Tag challenge{};
  SecretBuffer<std::uint32_t> overlaps;  // d_2, for each rotation.
  rlwe::Ciphertext ciphertext;
};

// Client.
Enrolment enrol(const Protocol& protocol, const Template& eye);
// With no key server, `attempt_key` is null.
Probe answer(const Protocol& protocol, const Token& token, const Challenge& challenge,
             const rlwe::PublicKey* attempt_key, const Template& live);

// Key server. The master key is wiped before this returns.
AttemptKeys make_attempt_keys(const Protocol& protocol, ByteView padded_code);

// Server. Bad input if the probe holds what no pair of iris codes could give.
std::vector<Comparison> compare(const Protocol& protocol, const Record& record, const Probe& probe);

}  // namespace fetool::iris
