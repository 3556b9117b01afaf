#pragma once

#include "core/workflows/parties/keyring.hpp"

// How the parties of a 1:N protocol come to know a gallery's new key.
namespace fetool {

// The maker signs the public key on its own, so that it can travel on inside other messages.
SecretBytes announce_key(const Party& maker, const StoredKey& public_key);
// The public key that a message of a re-keying carries in its first chunk.
StoredKey announced_key(Party& receiver, const Message& carrier, std::string_view maker_role);

// Says that the gallery is now under this key. The server keeps a copy for parties that missed it.
SecretBytes publish_update(const Party& server, const std::string& name, ByteView announcement);
// A device takes the public key, and any other party erases its older secrets.
void apply_update(Call& call, Party& party, const StoredKey& public_key);

// On one machine, with the gallery locked under the key `name`: a device's keyring, or the server's
// update if that has yet to reach the device.
Keyring device_keyring(Party& server, const Party& device, Passphrase& passphrase,
                       const std::string& name, std::string_view maker_role);

// Ends a re-keying on one machine, naming the devices that it has not reached.
void report_rekeying(const Call& call, Party& server);

}  // namespace fetool
