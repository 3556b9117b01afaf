#pragma once

#include "core/workflows/monchi/protocol.hpp"
#include "core/workflows/parties/keyring.hpp"

// A gate or an enroller keeps the public key, and a holder its share.
namespace fetool::monchi {

template <class Key>
StoredKey to_stored(const Scheme& scheme, std::string name, const Key& key) {
  ByteWriter bytes;
  bgv::write_key(bytes, scheme.context, key);
  return {std::move(name), bytes.take()};
}

// Each is bad input if the party lacks the key of this name.
bgv::PublicKey public_key_of(const Scheme& scheme, const Keyring& keyring, const std::string& name);
bgv::KeyShare share_of(const Scheme& scheme, const Party& holder, Passphrase& passphrase,
                       const std::string& name);

}  // namespace fetool::monchi
