#include "core/format/stored_secret.hpp"

#include <sodium.h>

#include "core/random/system.hpp"

namespace fetool {
namespace {

constexpr std::size_t stored_nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
static_assert(stored_overhead == stored_nonce_size + crypto_aead_xchacha20poly1305_ietf_ABYTES);

}  // namespace

Bytes encrypt_stored(ByteView secret, ByteView context, const Seed& key) {
  Bytes stored(secret.size() + stored_overhead);
  random::system_bytes(std::span(stored).first(stored_nonce_size));
  crypto_aead_xchacha20poly1305_ietf_encrypt(&stored[stored_nonce_size], nullptr, secret.data(),
                                             secret.size(), context.data(), context.size(), nullptr,
                                             stored.data(), key.data());
  return stored;
}

std::optional<SecretBytes> decrypt_stored(ByteView stored, ByteView context, const Seed& key) {
  if (stored.size() < stored_overhead) {
    return std::nullopt;
  }
  SecretBytes secret(stored.size() - stored_overhead);
  const ByteView sealed = stored.subspan(stored_nonce_size);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(secret.data(), nullptr, nullptr, sealed.data(),
                                                 sealed.size(), context.data(), context.size(),
                                                 stored.data(), key.data()) != 0) {
    return std::nullopt;
  }
  return secret;
}

}  // namespace fetool
