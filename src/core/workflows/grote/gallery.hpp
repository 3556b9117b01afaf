#pragma once

#include "core/schemes/grote/search.hpp"
#include "core/workflows/parties/keyed_gallery.hpp"

namespace fetool::grote {

// A block's file, mapped and checked. It is one chunk of residues, which are used in place.
struct StoredBlock {
  StoredBlock(const Scheme& scheme, FileReader opened, const store::GalleryBlock& entry);
  StoredBlock(const StoredBlock&) = delete;
  StoredBlock& operator=(const StoredBlock&) = delete;
  ~StoredBlock() = default;

  FileReader file;
  HeldChunks chunks;
  Block block;
};

// The server's gallery, locked for as long as this lives.
class Gallery : public KeyedGallery {
 public:
  Gallery(const Scheme& scheme, Party& server, store::Access access)
      : KeyedGallery(server, scheme.layout.block_size, access), scheme_(scheme) {}

  StoredBlock read(const store::GalleryBlock& block) const { return {scheme_, open(block), block}; }

  // The diagonals hold `count` templates from the slot `first` on. Returns the first's position.
  std::int64_t add_run(std::size_t first, std::size_t count,
                       const std::vector<ckks::Sample>& diagonals);
  void replace_block(const store::GalleryBlock& block, const std::vector<ckks::Sample>& diagonals);

 private:
  void write_sum(FileWriter& out, FileReader* earlier,
                 const std::vector<ckks::Sample>& diagonals) const;

  const Scheme& scheme_;
};

}  // namespace fetool::grote
