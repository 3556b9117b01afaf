#pragma once

#include "core/protocol/wire.hpp"

// A gallery's key changes with each re-keying, so every ciphertext names its key.
namespace fetool::identification {

// 32 random hexadecimal digits.
std::string fresh_name();
// A key's name is its generation, which counts from 1, a dash, and a fresh name.
std::string fresh_key_name(std::int64_t generation);
std::int64_t generation_of(const std::string& key_name);

// A party's part of one key: for a device the public key, and for others their secret.
struct StoredKey {
  std::string name;
  SecretBytes bytes;

  // As a chunk of the party's key file.
  void write(ChunkWriter& out) const;
};

// The maker signs a public key on its own, so that it can travel on inside other messages.
struct NewPublicKey {
  static constexpr MessageKind kind{"new-public-key", {"dealer", "provider"}, "anyone"};

  StoredKey key;

  void fields(Wire& wire) {
    wire.detail("key", key.name);
    wire.chunk([&](Chunk& chunk) { chunk.rest(key.bytes); });
  }
};

// The key that a message of a re-keying names, with its maker's announcement.
struct Announcement {
  std::string name;
  Envelope message;

  static Announcement of(Party& maker, const StoredKey& public_key);
  // Bad input unless the announcement is of that key.
  StoredKey open(Party& reader) const;
};

// Says that the gallery is now under this key.
struct KeyUpdate {
  static constexpr MessageKind kind{"key-update", {"server"}, "anyone"};

  Announcement key;

  void fields(Wire& wire) {
    wire.detail("key", key.name);
    wire.enclosed(key.message);
  }
};

// The keys in a party's key file, by rising generation. There are several only in the middle of a
// re-keying. That replaces the file, so the keys are read again whenever it has changed.
class Keyring {
 public:
  explicit Keyring(Party& party) : party_(party) {}

  std::string oldest() { return keys().front().name; }
  std::string newest() { return keys().back().name; }
  bool has(const std::string& name);
  // Bad input if the party lacks that key.
  ByteReader fields_of(const std::string& name);

  // Each replaces the key file, whole, and does no harm if it is done twice.
  void add(const StoredKey& key);
  // Keeps the key of this name, which must be there, and erases all older ones.
  void erase_before(const std::string& name);
  // Unless the party has this key or a newer one, `key` takes the place of all that it has.
  void replace(const StoredKey& key);

  // For a protocol with other rules than those.
  const std::vector<StoredKey>& keys();
  void edit(const std::function<void(std::vector<StoredKey>&)>& change);

 private:
  Party& party_;
  std::vector<StoredKey> keys_;
  std::array<std::int64_t, 3> file_state_{};
};

// The key that was used last, ready for use, since expanding one can cost more than a search.
template <class Key>
class KeyCache {
 public:
  template <class Load>
  const Key& get(const std::string& name, Load load) {
    if (!key_ || name != name_) {
      key_.reset();
      key_.emplace(load());
      name_ = name;
    }
    return *key_;
  }

 private:
  std::string name_;
  std::optional<Key> key_;
};

}  // namespace fetool::identification
