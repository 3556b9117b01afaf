#include "core/format/passphrase.hpp"

#include <algorithm>
#include <cstring>

#include <sodium.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/sodium.hpp"
#include "core/random/system.hpp"

namespace fetool {
namespace {

using SixteenBytes = std::array<std::uint8_t, 16>;

// RFC 9106's second recommendation, on the one lane that libsodium offers.
constexpr int argon_passes = 3;
constexpr int argon_mebibytes = 64;
constexpr std::size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;

std::string random_hex() {
  SixteenBytes bytes{};
  random::system_bytes(bytes);
  return to_hex(bytes);
}

SixteenBytes hex_field(const Json& object, std::string_view name) {
  const std::string hex = text_field(object, name);
  SixteenBytes bytes{};
  if (hex.size() != 2 * bytes.size() ||
      sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr, nullptr,
                     nullptr) != 0) {
    throw bad_input("the field '{}' must be 32 hexadecimal digits", name);
  }
  return bytes;
}

}  // namespace

ChunkCipher::ChunkCipher(const Seed& key, const Json& protection, ByteView header)
    : key_(key), nonce_prefix_(hex_field(protection, "nonce")), header_(text_of(header)) {}

std::array<std::uint8_t, 24> ChunkCipher::nonce(std::uint32_t number, bool last) const {
  std::array<std::uint8_t, 24> nonce{};
  std::ranges::copy(nonce_prefix_, nonce.begin());
  std::memcpy(&nonce[16], &number, sizeof number);
  nonce[20] = last ? 1 : 0;
  return nonce;
}

Bytes ChunkCipher::encrypt(ByteView chunk, std::uint32_t number, bool last) const {
  Bytes sealed(chunk.size() + tag_size);
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.data(), nullptr, chunk.data(), chunk.size(),
                                             bytes_of(header_).data(), header_.size(), nullptr,
                                             nonce(number, last).data(), key_.data());
  return sealed;
}

std::optional<SecretBytes> ChunkCipher::decrypt(ByteView chunk, std::uint32_t number,
                                                bool last) const {
  SecretBytes plain(std::max(chunk.size(), tag_size) - tag_size);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(
          plain.data(), nullptr, nullptr, chunk.data(), chunk.size(), bytes_of(header_).data(),
          header_.size(), nonce(number, last).data(), key_.data()) != 0) {
    return std::nullopt;
  }
  return plain;
}

Json Passphrase::new_protection(const std::string& file) {
  if (salt_for_new_files_.empty()) {
    salt_for_new_files_ = random_hex();
  }
  Json protection{{"kdf", "argon2id"},
                  {"passes", argon_passes},
                  {"mebibytes", argon_mebibytes},
                  {"salt", salt_for_new_files_},
                  {"nonce", random_hex()}};
  stretch(protection, file, true);
  return protection;
}

Seed Passphrase::key_for(const Json& protection, const std::string& file) {
  return stretch(protection, file, false);
}

Seed Passphrase::stretch(const Json& protection, const std::string& file, bool is_new) {
  const auto [passes, mebibytes, salt] = at_place(file, [&] {
    if (text_field(protection, "kdf") != "argon2id") {
      throw bad_input("protected by an unknown method");
    }
    return std::tuple(integer_field(protection, "passes", 1, 10),
                      integer_field(protection, "mebibytes", 8, 1024),
                      hex_field(protection, "salt"));
  });
  const std::string settings = fmt::format("{} {} {}", passes, mebibytes, to_hex(salt));
  const auto found = std::ranges::find(stretched_, settings, &Stretched::settings);
  if (found != stretched_.end()) {
    return found->key;
  }
  if (!known_ || !same_for_all_) {
    known_ = ask_(file, is_new);
  }
  start_sodium();
  Seed key;
  if (crypto_pwhash(key.data(), key.size(), reinterpret_cast<const char*>(known_->data()),
                    known_->size(), salt.data(), passes, mebibytes << 20,
                    crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw system_failure(file, "stretch the passphrase");
  }
  stretched_.push_back({settings, key});
  return key;
}

}  // namespace fetool
