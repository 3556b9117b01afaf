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
// Bad input if the server, or the shard, lacks those of the gallery key of this name.
ckks::SwitchingKeys load_search_keys(const Party& server, const std::string& name);
void store_search_keys(const Party& server, const std::string& name,
                       const ckks::SwitchingKeys& keys);
void delete_other_search_keys(const Party& server, const std::string& name);

}  // namespace fetool::grote
