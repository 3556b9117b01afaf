#pragma once

#include "core/protocol/party.hpp"
#include "core/schemes/grote/scheme.hpp"

// The server's switching keys. They are large, and so have a file of their own for each gallery
// key.
namespace fetool::grote {

constexpr std::string_view search_keys_kind = "search-keys";

// A chunk for each digit of each key, by rising name. Reading returns the number of chunks.
void write_search_keys(ChunkWriter& out, const Scheme& scheme, const ckks::SwitchingKeys& keys);
std::size_t read_search_keys(const Scheme& scheme, const HeldChunks& chunks, std::size_t first,
                             ckks::SwitchingKeys& keys);

std::string search_keys_file(const std::string& name);

// The keys in that file. One probe of a small gallery uses each once or twice, but for the key that
// relinearises. So the others stay packed, and are checked as they are used, until they are
// unpacked.
class StoredSearchKeys {
 public:
  // Bad input if the server, or the shard, lacks those of the gallery key of this name.
  StoredSearchKeys(const Party& server, const std::string& name);

  const ckks::SwitchingKeys& keys() const { return keys_; }
  // For one probe and many blocks: all but the keys of the probe's own rotations.
  void unpack_for_blocks();
  // All, which is worth its time and memory from the second probe on.
  void unpack();

 private:
  const Scheme& scheme_;
  ckks::SwitchingKeys keys_;
  std::unique_ptr<FileReader> file_;  // While any key is packed.
  HeldChunks chunks_;
};

void store_search_keys(const Party& server, const std::string& name,
                       const ckks::SwitchingKeys& keys);
void delete_other_search_keys(const Party& server, const std::string& name);

}  // namespace fetool::grote
