#pragma once

#include "core/workflows/monchi/protocol.hpp"
#include "core/workflows/parties/party.hpp"

// The gallery's key changes with each re-keying, so every ciphertext names its key. A party's key
// file has a chunk for each key that it knows: the public key for a gate or an enroller, and for a
// holder its share. Only a holder in the middle of a re-keying has more than one.
namespace fetool::monchi {

// 32 random hexadecimal digits.
std::string fresh_name();

// A key's name is its generation, which counts from 1, a dash, and a fresh name.
std::string fresh_key_name(std::int64_t generation);
std::int64_t generation_of(const std::string& key_name);

struct StoredKey {
  std::string name;
  SecretBytes bytes;
};

template <class Key>
StoredKey to_stored(const Scheme& scheme, std::string name, const Key& key) {
  ByteWriter bytes;
  bgv::write_key(bytes, scheme.context, key);
  return {std::move(name), bytes.take()};
}

void write_stored_key(ChunkWriter& out, const StoredKey& key);

// The keys in a party's key file.
class Keyring {
 public:
  explicit Keyring(const Party& party);

  const std::string& newest() const { return keys_.back().name; }
  // Each is bad input if the party lacks that key.
  bgv::PublicKey public_key(const Scheme& scheme, const std::string& name) const;
  bgv::KeyShare share(const Scheme& scheme, const std::string& name) const;

 private:
  ByteReader fields_of(const std::string& name) const;

  const Party& party_;
  std::string file_;
  std::vector<StoredKey> keys_;
};

// Each replaces the party's key file, whole, and does no harm if it is done twice.
void add_key(Call& call, Party& party, const StoredKey& key);
// Keeps the key of this name, which must be there, and erases all older ones.
void erase_keys_before(Call& call, Party& party, const std::string& name);
// Unless the party has this key or a newer one, `key` takes the place of all that it has.
void replace_key(Call& call, Party& party, const StoredKey& key);

// The public key and both shares, out of a whole folder.
bgv::Keys keys_here(Call& call, const Scheme& scheme, const std::string& name);

}  // namespace fetool::monchi
