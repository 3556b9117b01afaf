#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/memory.hpp"
#include "core/format/json.hpp"

namespace fetool {

// Encrypts the chunks of one protected file with XChaCha20-Poly1305. Each is bound to its number,
// to whether it is the last, and to the file's header.
class ChunkCipher {
 public:
  ChunkCipher(const Seed& key, const Json& protection, ByteView header);

  Bytes encrypt(ByteView chunk, std::uint32_t number, bool last) const;
  std::optional<SecretBytes> decrypt(ByteView chunk, std::uint32_t number, bool last) const;

 private:
  std::array<std::uint8_t, 24> nonce(std::uint32_t number, bool last) const;

  Seed key_;
  std::array<std::uint8_t, 16> nonce_prefix_{};
  std::string header_;
};

// A passphrase that is asked for only when a file needs it, and stretched with Argon2id only once
// for each salt.
class Passphrase {
 public:
  // `is_new` asks a prompt to have it typed twice.
  using Ask = std::function<SecretBytes(const std::string& file, bool is_new)>;
  // With `same_for_all`, as from a file, asking again for another salt would be pointless.
  Passphrase(Ask ask, bool same_for_all) : ask_(std::move(ask)), same_for_all_(same_for_all) {}

  // The "protection" field for the header of a new file.
  Json new_protection(const std::string& file);
  // New files take the salt of this field from now on, so that a file which was unlocked can be
  // rewritten with no second prompt.
  void keep_salt_of(const Json& protection) {
    salt_for_new_files_ = text_field(protection, "salt");
  }
  // The key that such a field names. A field that asks for too much work is bad input.
  Seed key_for(const Json& protection, const std::string& file);

 private:
  struct Stretched {
    std::string settings;
    Seed key;
  };
  Seed stretch(const Json& protection, const std::string& file, bool is_new);

  Ask ask_;
  bool same_for_all_;
  std::optional<SecretBytes> known_;
  std::string salt_for_new_files_;
  std::vector<Stretched> stretched_;
};

}  // namespace fetool
