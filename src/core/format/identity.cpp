#include "core/format/identity.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/error.hpp"

namespace fetool {
namespace {

enum Subkey : std::uint64_t { for_signing = 1, for_sealing = 2, for_storage = 3 };

Seed derive_subkey(const Seed& seed, Subkey use) {
  start_sodium();
  Seed key;
  crypto_kdf_derive_from_key(key.data(), key.size(), use, "fetoolid", seed.data());
  return key;
}

}  // namespace

SigningKey::SigningKey(const Seed& seed) {
  start_sodium();
  crypto_sign_seed_keypair(verifying_.data(), secret_.data(), seed.data());
}

Signature SigningKey::sign(const Digest& digest) const {
  Signature signature{};
  crypto_sign_detached(signature.data(), nullptr, digest.data(), digest.size(), secret_.data());
  return signature;
}

bool is_signed_by(const VerifyingKey& key, const Digest& digest, ByteView signature) {
  return signature.size() == sizeof(Signature) &&
         crypto_sign_verify_detached(signature.data(), digest.data(), digest.size(), key.data()) ==
             0;
}

Bytes PublicIdentity::seal(ByteView secret) const {
  start_sodium();
  Bytes sealed(secret.size() + crypto_box_SEALBYTES);
  if (crypto_box_seal(sealed.data(), secret.data(), secret.size(), sealing_key.data()) != 0) {
    throw bad_input("the public key of {} is not valid", name);
  }
  return sealed;
}

void PublicIdentity::write(ByteWriter& out) const {
  out.text(name).text(role).raw(verifying_key).raw(sealing_key);
}

PublicIdentity PublicIdentity::read(ByteReader& in) {
  PublicIdentity identity{in.text(), in.text()};
  in.fill(identity.verifying_key);
  in.fill(identity.sealing_key);
  if (!is_party_name(identity.name) || !is_party_name(identity.role)) {
    in.damaged("a party has an impossible name");
  }
  return identity;
}

bool is_party_name(std::string_view name) {
  const auto is_alphanumeric = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !name.empty() && name.size() <= 64 && is_alphanumeric(name.front()) &&
         std::ranges::all_of(
             name, [&](char c) { return is_alphanumeric(c) || c == '.' || c == '_' || c == '-'; });
}

Identity::Identity(std::string name, std::string role, const Seed& seed)
    : signing_(derive_subkey(seed, for_signing)),
      public_{std::move(name), std::move(role), signing_.verifying_key()},
      storage_(derive_subkey(seed, for_storage)) {
  crypto_box_seed_keypair(public_.sealing_key.data(), unsealing_.data(),
                          derive_subkey(seed, for_sealing).data());
}

std::optional<SecretBytes> Identity::unseal(ByteView sealed) const {
  if (sealed.size() <= crypto_box_SEALBYTES) {
    return std::nullopt;
  }
  SecretBytes secret(sealed.size() - crypto_box_SEALBYTES);
  if (crypto_box_seal_open(secret.data(), sealed.data(), sealed.size(), public_.sealing_key.data(),
                           unsealing_.data()) != 0) {
    return std::nullopt;
  }
  return secret;
}

}  // namespace fetool
