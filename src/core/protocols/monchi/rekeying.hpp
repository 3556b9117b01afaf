#pragma once

#include "core/protocols/monchi/messages.hpp"

// The messages of a re-keying. Each holder takes its share of every live template, closes the gaps,
// and encrypts the shares under the new key. The two holders' blocks add up to the new gallery.
namespace fetool::monchi {

struct NewKeys {
  static constexpr MessageKind kind{"new-keys", {"dealer"}, for_holders};

  identification::Announcement key;
  std::array<SecretBytes, 2> shares;  // A holder reads only its own.

  void fields(Wire& wire) {
    wire.detail("key", key.name);
    wire.enclosed(key.message);
    for (const unsigned holder : {0, 1}) {
      wire.sealed_for_one(holder_roles[holder], [&](Chunk& chunk) { chunk.rest(shares[holder]); });
    }
  }
};

struct OldGallery {
  static constexpr MessageKind kind{"old-gallery", {server_role}, encrypted};

  struct Block {
    bgv::Slots live;
    Ciphertexts templates;
  };

  std::string key;
  std::int64_t revision = 0;
  Envelope new_keys;
  Lazy<Block> blocks;

  void fields(Wire& wire) {
    wire.detail("key", key);
    wire.detail("revision", revision, 0, INT64_MAX);
    wire.enclosed(new_keys);
    wire.each(blocks, [](Wire& part, Block& block) {
      const bgv::Layout& layout = scheme_of(part.party()).layout();
      part.chunk([&](Chunk& chunk) {
        chunk.either([&](ByteWriter& out) { bgv::write_slots(out, layout, block.live); },
                     [&](ByteReader& in) { block.live = bgv::read_slots(in, layout); });
      });
      block.templates.fields(part);
    });
  }
};

struct GalleryShare {
  static constexpr MessageKind kind{"gallery-share", {holder_roles[0], holder_roles[1]}, encrypted};

  identification::Announcement key;
  std::int64_t revision = 0;
  Lazy<Ciphertexts> blocks;

  static constexpr std::string_view shares_of = "re-keyings";
  bool goes_with(const GalleryShare& other) const {
    return key.name == other.key.name && revision == other.revision;
  }
  void fields(Wire& wire) {
    wire.detail("key", key.name);
    wire.detail("revision", revision, 0, INT64_MAX);
    wire.enclosed(key.message);
    ciphertexts_field(wire, blocks);
  }
};

template <class Key>
identification::StoredKey to_stored(const Scheme& scheme, std::string name, const Key& key) {
  ByteWriter bytes;
  bgv::write_key(bytes, scheme.context, key);
  return {std::move(name), bytes.take()};
}

}  // namespace fetool::monchi
