#pragma once

#include "core/protocol/identification/shard.hpp"
#include "core/protocols/monchi/scheme.hpp"

// The files of a gallery's blocks, each of which has a chunk for each slab.
namespace fetool::monchi {

std::unique_ptr<identification::GalleryFormat> gallery_format(Site& site);

void write_block(ChunkWriter& out, const bgv::Bundle& block);
bgv::Bundle read_block(const Scheme& scheme, FileReader file);

// `block` has the templates in its first slots. Returns the position of the first.
std::int64_t add_block(const Scheme& scheme, store::BlockGallery& gallery, const bgv::Bundle& block,
                       std::size_t templates);

// The result borrows the scheme and the blocks.
SearchedBlocks searched_blocks(const Scheme& scheme, std::span<const store::GalleryBlock> stored,
                               identification::OpenBlock open);

}  // namespace fetool::monchi
