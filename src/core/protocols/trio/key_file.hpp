#pragma once

#include "core/protocol/identification/keyring.hpp"
#include "core/schemes/trio/session.hpp"

// What the parties keep in their key files. A re-keying replaces all of it, and names the new keys.
namespace fetool::trio {

using PublicKey = std::array<std::uint8_t, 32>;
// Devices seal to these, and not to the servers' lasting identities, so that a folder from before a
// re-keying opens nothing that was sent after it.
using SealingKeys = std::array<PublicKey, server_count>;

// What opens the boxes that are sealed to a key of this seed, and the same for whoever seals them.
Identity box_opener(std::size_t server, const Seed& seed);
PublicIdentity box_reader(std::size_t server, const PublicKey& key);

// A hash that serves as a key.
Seed seed_of(std::initializer_list<ByteView> parts);

struct ServerKeys {
  Keys keys;
  Seed sealing;

  identification::StoredKey stored(const std::string& name) const;
  static ServerKeys read(ByteReader in, std::size_t server);
};

identification::StoredKey stored_for_devices(const std::string& name, const SealingKeys& keys);

// A server's other entries have these names, or for an unfinished re-keying this ending.
constexpr std::string_view escrow_entry = "0-escrow";
constexpr std::string_view repair_entry = "0-repair";
constexpr std::string_view offer_ending = ".offer";

}  // namespace fetool::trio
