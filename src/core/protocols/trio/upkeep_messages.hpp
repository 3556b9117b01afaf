#pragma once

#include "core/protocols/trio/messages.hpp"
#include "core/store/share_blocks.hpp"

// The messages of a re-keying and of a repair.
namespace fetool::trio {

// What each server of one re-keying starts from.
struct Attempt {
  std::string name;  // Like that of a key of the next generation.
  std::string old_key;
  Digest roster{};

  void fields(Wire& wire);
  bool operator==(const Attempt&) const = default;
};

// A server's new public keys: one for this agreement alone, and the one that devices will seal to.
struct NewKeys {
  PublicKey ephemeral{};
  PublicKey sealing{};

  void fields(Chunk& chunk) { chunk.array(ephemeral).array(sealing); }
};

struct RekeyingStart {
  static constexpr MessageKind kind{"rekeying", {server_roles[server_a]}, "anyone"};

  Attempt attempt;
  Bytes last_update;  // For a server that has missed it.

  void fields(Wire& wire);
};

struct KeyOffer {
  static constexpr MessageKind kind{
      "key-offer", {server_roles[server_b], server_roles[server_c]}, "anyone"};

  Attempt attempt;
  NewKeys keys;

  void fields(Wire& wire);
};

// Says that A's gallery is under the new keys, and that the others must follow.
struct KeyUpdate {
  static constexpr MessageKind kind{"key-update", {server_roles[server_a]}, "anyone"};

  Attempt attempt;
  NewKeys keys;
  std::array<Envelope, 2> offers;     // B's and C's.
  std::array<Seed, 2> hidden_slopes;  // The seed that moves the shares, for each of those.

  void fields(Wire& wire);
};

// What the three servers have signed for one re-keying.
struct Agreement {
  // Bad input unless both offers are for the update's attempt.
  Agreement(const KeyUpdate& update, Party& reader);

  SealingKeys sealing_keys() const;

  std::array<NewKeys, server_count> keys;
  Digest transcript{};
  std::string name;  // Of the new keys.
};

struct RepairRequest {
  static constexpr MessageKind kind{"repair-request", any_server, "anyone"};

  PublicKey sealing{};  // For this repair alone.

  void fields(Wire& wire) {
    wire.chunk([&](Chunk& chunk) { chunk.array(sealing); });
  }
};

// One of the two halves of another server's gallery.
struct RepairPart {
  static constexpr MessageKind kind{"repair-part", any_server,
                                    "anyone; only the server that asked for it can open it"};

  std::string server;  // That asked.
  PublicKey sealing{};
  std::string key;
  Digest roster{};
  std::int64_t people = 0;
  std::string tuning;
  std::vector<std::string> enrolments;
  Lazy<store::ShareRows> terms;

  void fields(Wire& wire);
};

}  // namespace fetool::trio
