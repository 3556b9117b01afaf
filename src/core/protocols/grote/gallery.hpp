#pragma once

#include "core/base/lazy.hpp"
#include "core/protocol/identification/shard.hpp"
#include "core/protocols/grote/messages.hpp"
#include "core/protocols/grote/search_keys.hpp"
#include "core/schemes/grote/search.hpp"

// The files of a gallery's blocks, and a search of them.
namespace fetool::grote {

std::unique_ptr<identification::GalleryFormat> gallery_format(Site& site);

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

// A block that has these diagonals, and all that `earlier` held unless that is null.
void write_block(FileWriter& out, const Scheme& scheme, FileReader* earlier,
                 const std::vector<ckks::Sample>& diagonals);

// Searches blocks that are in layers: a gallery's, one person's or a shard's.
class BlockSearch {
 public:
  // Under the gallery's key of that name, at the threshold of the server's tuning.
  BlockSearch(const Party& owner, const std::string& key, const std::string& tuning);
  BlockSearch(const BlockSearch&) = delete;
  BlockSearch& operator=(const BlockSearch&) = delete;
  ~BlockSearch() = default;

  // For each of `count` queries in turn, the indicators of each grid.
  Pieces<ckks::Ciphertext> run(Pieces<Query> queries, std::size_t count,
                               std::span<const store::GalleryBlock> blocks,
                               identification::OpenBlock open);
  void prepare_for_many() { keys_.unpack(); }

 private:
  std::vector<std::vector<ckks::Ciphertext>> search_grids(
      const std::vector<ckks::Ciphertext>& queries, std::span<const store::GalleryBlock> blocks,
      const identification::OpenBlock& open) const;

  std::unique_ptr<Scheme> retuned_;
  const Scheme& scheme_;
  StoredSearchKeys keys_;
  Searcher searcher_;
  bool has_run_ = false;
};

}  // namespace fetool::grote
