#pragma once

#include "core/protocol/identification/keyring.hpp"
#include "core/protocol/party.hpp"
#include "core/store/bulk_files.hpp"

namespace fetool::identification {

// A party of a 1:N protocol that holds some part of the gallery's key.
class Member : public Party {
 public:
  Member(Site& site, FileReader& key) : Party(site, key), keyring_(*this) {}

  // The last step of a re-keying. A device takes the public key, and any other party erases its
  // older secrets.
  void take_update(const Verified<KeyUpdate>& update);

  bool is_behind(const std::string& gallery_key) override {
    return generation_of(gallery_key) > generation_of(keyring_.oldest());
  }

 protected:
  Keyring& keyring() { return keyring_; }

  // The name of the key to encrypt under. Beside the server that is the gallery's, and the gallery
  // is locked for the rest of the run, so the input should have been read by now.
  std::string key_in_use(store::Access access);
  // A device's key of that name. Beside the server, it may be one that has yet to reach it.
  SecretBytes public_key_bytes(const std::string& name);

 private:
  Keyring keyring_;
};

}  // namespace fetool::identification
