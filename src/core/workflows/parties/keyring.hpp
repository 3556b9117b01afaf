#pragma once

#include "core/workflows/parties/party.hpp"

// A gallery's key changes with each re-keying, so every ciphertext names its key. A party's key
// file has a chunk for each key that it knows: for a device the public key, and for others their
// secret. Only those have more than one, in the middle of a re-keying.
namespace fetool {

// 32 random hexadecimal digits.
std::string fresh_name();

// A key's name is its generation, which counts from 1, a dash, and a fresh name.
std::string fresh_key_name(std::int64_t generation);
std::int64_t generation_of(const std::string& key_name);

struct StoredKey {
  std::string name;
  SecretBytes bytes;
};

void write_stored_key(ChunkWriter& out, const StoredKey& key);

// The keys in a party's key file. A re-keying replaces that file, so this reads it afresh: with the
// gallery locked, it has the gallery's key however long ago the party was opened.
class Keyring {
 public:
  Keyring(const Party& party, Passphrase& passphrase);
  Keyring(std::string file, StoredKey key) : file_(std::move(file)), keys_{std::move(key)} {}

  const std::string& oldest() const { return keys_.front().name; }
  const std::string& newest() const { return keys_.back().name; }
  bool has(const std::string& name) const;
  // Bad input if the party lacks that key.
  ByteReader fields_of(const std::string& name) const;

 private:
  std::string file_;
  std::vector<StoredKey> keys_;
};

// Each replaces the party's key file, whole, and does no harm if it is done twice.
void add_key(Call& call, Party& party, const StoredKey& key);
// Keeps the key of this name, which must be there, and erases all older ones.
void erase_keys_before(Call& call, Party& party, const std::string& name);
// Unless the party has this key or a newer one, `key` takes the place of all that it has.
void replace_key(Call& call, Party& party, const StoredKey& key);

}  // namespace fetool
