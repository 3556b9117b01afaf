#include "core/format/sodium.hpp"

#include <sodium.h>

#include "core/base/error.hpp"

namespace fetool {

void start_sodium() {
  if (sodium_init() < 0) {
    throw Error(Failure::system, "libsodium cannot start");
  }
}

Digest digest_of(std::initializer_list<ByteView> parts) {
  start_sodium();
  Digest digest{};
  crypto_generichash_state state;
  crypto_generichash_init(&state, nullptr, 0, digest.size());
  for (const ByteView part : parts) {
    const std::array<std::uint64_t, 1> size{part.size()};
    crypto_generichash_update(&state, bytes_of(size).data(), sizeof size);
    crypto_generichash_update(&state, part.data(), part.size());
  }
  crypto_generichash_final(&state, digest.data(), digest.size());
  wipe(&state, sizeof state);
  return digest;
}

}  // namespace fetool
