#pragma once

#include <optional>

#include "core/base/memory.hpp"

// A secret as a store holds it: a random nonce, and then XChaCha20-Poly1305. `context` says where
// it belongs, so that it cannot be moved elsewhere unnoticed.
namespace fetool {

constexpr std::size_t stored_overhead = 40;

Bytes encrypt_stored(ByteView secret, ByteView context, const Seed& key);
// Nothing if it is damaged, or was made with another context or key.
std::optional<SecretBytes> decrypt_stored(ByteView stored, ByteView context, const Seed& key);

}  // namespace fetool
