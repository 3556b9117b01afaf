#include "core/workflows/monchi/gallery.hpp"

#include <memory>

namespace fetool::monchi {
namespace {

// Some blocks' files, mapped. Finding their chunks costs page faults, which threads share.
class MappedBlocks {
 public:
  MappedBlocks(const OpenBlock& open, std::span<const store::GalleryBlock> blocks)
      : blocks_(blocks.size()) {
    parallel_for(blocks.size(), [&](std::size_t index, std::size_t) {
      Block& block = blocks_[index];
      block.chunks = block.file.emplace(open(blocks[index])).hold_chunks();
    });
  }

  const HeldChunks& operator[](std::size_t index) const { return blocks_[index].chunks; }

 private:
  struct Block {
    std::optional<FileReader> file;
    HeldChunks chunks;
  };
  std::vector<Block> blocks_;
};

}  // namespace

void write_bundle(ChunkWriter& out, const bgv::Bundle& bundle) {
  ByteWriter packed;
  for (std::size_t slab = 0; slab < bundle.slabs().count; ++slab) {
    packed.clear();
    bundle.write_slab(packed, slab);
    out.chunk(packed.view());
  }
}

bgv::Bundle read_bundle(const Scheme& scheme, const HeldChunks& chunks, std::size_t first_chunk) {
  bgv::Bundle bundle(scheme.context);
  parallel_for(bundle.slabs().count, [&](std::size_t slab, std::size_t) {
    ByteReader in = chunks.fields(first_chunk + slab);
    bundle.read_slab(in, slab);
    in.expect_end();
  });
  return bundle;
}

std::size_t chunks_per_bundle(const Scheme& scheme) {
  return bgv::Slabs(scheme.context).count;
}

SearchedBlocks searched_blocks(const Scheme& scheme, std::span<const store::GalleryBlock> stored,
                               OpenBlock open) {
  SearchedBlocks blocks;
  for (const store::GalleryBlock& block : stored) {
    blocks.slots.push_back(block.live);
  }
  blocks.open = [&scheme, stored, open = std::move(open)](std::size_t first, std::size_t count) {
    const auto mapped = std::make_shared<MappedBlocks>(open, stored.subspan(first, count));
    return [&scheme, mapped](std::size_t block, std::size_t slab) {
      return (*mapped)[block].numbers<std::uint8_t>(slab,
                                                    bgv::packed_slab_size(scheme.context, slab));
    };
  };
  return blocks;
}

SecretBytes ids_to_bytes(const store::Roster& roster) {
  ByteWriter text;
  write_ids(text, roster.ids);
  return text.take();
}

Gallery::Gallery(const Scheme& scheme, Party& server, store::Access access)
    : KeyedGallery(server, scheme.layout().slots, access), scheme_(scheme) {}

std::int64_t Gallery::add_block(const bgv::Bundle& block, std::size_t templates) {
  return add(templates, [&](FileWriter& out, FileReader* earlier, std::size_t first_slot) {
    if (earlier == nullptr) {
      write_bundle(out, block);
      return;
    }
    bgv::Bundle sum = read_bundle(scheme_, earlier->hold_chunks(), 0);
    sum.add(block, first_slot);
    write_bundle(out, sum);
  });
}

bgv::Bundle Gallery::read_block(const store::GalleryBlock& block) const {
  FileReader file = open(block);
  return read_bundle(scheme_, file.hold_chunks(), 0);
}

}  // namespace fetool::monchi
