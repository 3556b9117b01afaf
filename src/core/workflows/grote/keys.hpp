#pragma once

#include "core/schemes/grote/scheme.hpp"
#include "core/workflows/parties/keyring.hpp"

// Under each key's name the provider keeps a seed, a gate the public key, and the server the
// switching keys. Those are large, and so have a file of their own.
namespace fetool::grote {

constexpr std::string_view search_keys_kind = "search-keys";

struct NewKeys {
  NewKeys(const Scheme& scheme, std::int64_t generation);

  std::string name;
  Seed seed;
  ckks::SecretKey secret;
  ckks::SwitchingKeys search;
  StoredKey for_provider;
  StoredKey for_gate;
};

// Each is bad input if the party lacks the key of this name.
ckks::SecretKey secret_key_of(const Scheme& scheme, const Keyring& provider,
                              const std::string& name);
ckks::Sample public_key_of(const Scheme& scheme, const Keyring& gate, const std::string& name);
ckks::SwitchingKeys search_keys_of(const Scheme& scheme, const Party& server,
                                   const std::string& name);

// A chunk for each digit of each key, by rising name.
void write_search_keys(ChunkWriter& out, const Scheme& scheme, const ckks::SwitchingKeys& keys);
// Moves `next` past them.
ckks::SwitchingKeys read_search_keys(const Scheme& scheme, const HeldChunks& chunks,
                                     std::size_t& next);

std::string search_keys_file(const std::string& name);
void store_search_keys(const Scheme& scheme, const Party& server, const std::string& name,
                       const ckks::SwitchingKeys& keys);
void delete_other_search_keys(const Party& server, const std::string& name);

// A chunk for each.
void write_samples(ChunkWriter& out, const Scheme& scheme,
                   const std::vector<ckks::Sample>& samples);
std::vector<ckks::Sample> read_diagonals(const Scheme& scheme, const HeldChunks& chunks,
                                         std::size_t& next);

}  // namespace fetool::grote
