#pragma once

#include <array>
#include <initializer_list>

#include "core/base/memory.hpp"

namespace fetool {

// Lets libsodium pick its fastest code. Safe to call again, and from any thread.
void start_sodium();

using Digest = std::array<std::uint8_t, 32>;

// BLAKE2b-256 of the parts, each after its 64-bit length, so that no two lists hash alike. The
// first part should name the digest's purpose.
Digest digest_of(std::initializer_list<ByteView> parts);

inline ByteView label(std::string_view text) {
  return bytes_of(text);
}

}  // namespace fetool
