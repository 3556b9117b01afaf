#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.hpp"
#include "core/format/sodium.hpp"

namespace fetool {

using VerifyingKey = std::array<std::uint8_t, 32>;
using Signature = std::array<std::uint8_t, 64>;

// Ed25519.
class SigningKey {
 public:
  explicit SigningKey(const Seed& seed);

  const VerifyingKey& verifying_key() const { return verifying_; }
  Signature sign(const Digest& digest) const;

 private:
  VerifyingKey verifying_{};
  SecretArray<64> secret_;
};

bool is_signed_by(const VerifyingKey& key, const Digest& digest, ByteView signature);

// What others know of a party.
struct PublicIdentity {
  std::string name;
  std::string role;
  VerifyingKey verifying_key{};
  std::array<std::uint8_t, 32> sealing_key{};

  // libsodium's sealed box: X25519 and XSalsa20-Poly1305.
  Bytes seal(ByteView secret) const;

  void write(ByteWriter& out) const;
  static PublicIdentity read(ByteReader& in);
};

// Letters, digits, '.', '_' and '-', so that it can also name a folder.
bool is_party_name(std::string_view name);

// A party's own keys, each derived from its one seed.
class Identity {
 public:
  Identity(std::string name, std::string role, const Seed& seed);

  const PublicIdentity& public_part() const { return public_; }
  const SigningKey& signing_key() const { return signing_; }
  // For what the party keeps in its store.
  const Seed& storage_key() const { return storage_; }

  std::optional<SecretBytes> unseal(ByteView sealed) const;

 private:
  SigningKey signing_;
  PublicIdentity public_;
  Seed unsealing_;
  Seed storage_;
};

}  // namespace fetool
