#include "core/protocols/monchi/gallery.hpp"

#include "core/protocol/identification/messages.hpp"
#include "core/protocol/site.hpp"

namespace fetool::monchi {
namespace {

class Format final : public identification::GalleryFormat {
 public:
  explicit Format(Site& site) : slots_(site.params(settings_from_json).layout().slots) {}

  std::size_t slots_per_block() const override { return slots_; }

  void check_block(const Party& owner, FileReader file,
                   const store::GalleryBlock& /*block*/) const override {
    read_block(owner.site().common<Scheme>(), std::move(file));
  }

  SecretBytes roster_to_bytes(store::Roster roster) const override {
    ByteWriter out;
    Chunk lines(out);
    identification::id_lines(lines, roster.ids);
    return out.take();
  }

 private:
  std::size_t slots_;
};

// Some blocks' files, mapped. Finding their chunks costs page faults, which threads share.
class MappedBlocks {
 public:
  MappedBlocks(const identification::OpenBlock& open, std::span<const store::GalleryBlock> blocks)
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

std::unique_ptr<identification::GalleryFormat> gallery_format(Site& site) {
  return std::make_unique<Format>(site);
}

void write_block(ChunkWriter& out, const bgv::Bundle& block) {
  ByteWriter packed;
  for (std::size_t slab = 0; slab < block.slabs().count; ++slab) {
    packed.clear();
    block.write_slab(packed, slab);
    out.chunk(packed.view());
  }
}

bgv::Bundle read_block(const Scheme& scheme, FileReader file) {
  const HeldChunks chunks = file.hold_chunks();
  bgv::Bundle block(scheme.context);
  parallel_for(block.slabs().count, [&](std::size_t slab, std::size_t) {
    ByteReader in = chunks.fields(slab);
    block.read_slab(in, slab);
    in.expect_end();
  });
  return block;
}

std::int64_t add_block(const Scheme& scheme, store::BlockGallery& gallery, const bgv::Bundle& block,
                       std::size_t templates) {
  return gallery.add(templates, [&](FileWriter& out, FileReader* earlier, std::size_t first_slot) {
    if (earlier == nullptr) {
      write_block(out, block);
      return;
    }
    bgv::Bundle sum = read_block(scheme, std::move(*earlier));
    sum.add(block, first_slot);
    write_block(out, sum);
  });
}

SearchedBlocks searched_blocks(const Scheme& scheme, std::span<const store::GalleryBlock> stored,
                               identification::OpenBlock open) {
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

}  // namespace fetool::monchi
