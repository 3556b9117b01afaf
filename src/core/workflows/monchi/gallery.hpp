#pragma once

#include "core/workflows/monchi/protocol.hpp"
#include "core/workflows/parties/keyed_gallery.hpp"

namespace fetool::monchi {

// A bundle travels, and is stored, as a chunk for each slab.
void write_bundle(ChunkWriter& out, const bgv::Bundle& bundle);
bgv::Bundle read_bundle(const Scheme& scheme, const HeldChunks& chunks, std::size_t first_chunk);
std::size_t chunks_per_bundle(const Scheme& scheme);

// The result borrows the scheme and the blocks.
SearchedBlocks searched_blocks(const Scheme& scheme, std::span<const store::GalleryBlock> stored,
                               OpenBlock open);

// What the gate is told of a roster.
SecretBytes ids_to_bytes(const store::Roster& roster);

// The server's gallery, locked for as long as this lives.
class Gallery : public KeyedGallery {
 public:
  Gallery(const Scheme& scheme, Party& server, store::Access access);

  // `block` has the templates in its first slots. Returns the position of the first.
  std::int64_t add_block(const bgv::Bundle& block, std::size_t templates);
  bgv::Bundle read_block(const store::GalleryBlock& block) const;
  // The result borrows the roster.
  SearchedBlocks searched(const store::Roster& roster) const {
    return searched_blocks(scheme_, roster.blocks, opener());
  }

 private:
  const Scheme& scheme_;
};

}  // namespace fetool::monchi
