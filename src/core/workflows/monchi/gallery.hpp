#pragma once

#include "core/store/block_gallery.hpp"
#include "core/workflows/monchi/protocol.hpp"
#include "core/workflows/parties/party.hpp"

namespace fetool::monchi {

// A bundle travels, and is stored, as a chunk for each slab.
void write_bundle(ChunkWriter& out, const bgv::Bundle& bundle);
bgv::Bundle read_bundle(const Scheme& scheme, const HeldChunks& chunks, std::size_t first_chunk);
std::size_t chunks_per_bundle(const Scheme& scheme);

// The server's gallery, locked for as long as this lives.
class Gallery : public store::BlockGallery {
 public:
  static void create(const store::Database& database, const std::string& key_name);
  static std::string key_name(const store::Database& database);

  Gallery(const Scheme& scheme, Party& server, store::Access access);

  std::string key_name() const { return key_name(database_); }
  void set_key_name(const std::string& name) const;
  // Bad input, with what to do about it, unless the file's header names the gallery's key.
  void require_key(const FileReader& file) const;

  // `block` has the templates in its first slots. Returns the position of the first.
  std::int64_t add_block(const bgv::Bundle& block, std::size_t templates);
  bgv::Bundle read_block(const store::GalleryBlock& block) const;
  // The result borrows the roster.
  SearchedBlocks searched(const store::Roster& roster) const;

 private:
  const Scheme& scheme_;
  const store::Database& database_;
};

}  // namespace fetool::monchi
