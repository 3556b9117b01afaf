#pragma once

#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/schemes/rlwe/encryption.hpp"

// The scheme's values as bytes; see docs/formats. Every reader checks sizes and ranges.
namespace fetool::rlwe {

// The ring and the widths. The task is stated by whoever uses the scheme, in its own terms.
Json lattice_to_json(const Parameters& parameters);
Parameters parameters_from_json(const Task& task, const Json& object);
const std::vector<std::string>& lattice_fields();

void write_ciphertext(ByteWriter& out, const Scheme& scheme, const Ciphertext& ciphertext);
Ciphertext read_ciphertext(ByteReader& in, const Scheme& scheme);
std::uint64_t ciphertext_size(const Parameters& parameters, std::size_t count);

// The secret alone, for a holder who knows the weights.
void write_function_secret(ByteWriter& out, const Parameters& parameters,
                           std::span<const std::int64_t> secret);
SecretBuffer<std::int64_t> read_function_secret(ByteReader& in, const Parameters& parameters);
std::uint64_t function_secret_size(const Parameters& parameters);

// A key that is read stays in its chunks, and lasts as long as they and the scheme do. A public
// key is the seed of a, then a chunk for each row.
void write_public_key(ChunkWriter& out, const Scheme& scheme, const PublicKey& key);
// All the chunks from `first` on, but for the last `chunks_after`.
PublicKey read_public_key(const HeldChunks& chunks, std::size_t first, const Scheme& scheme,
                          std::size_t chunks_after = 0);
std::uint64_t public_key_file_size(const Header& header, const Parameters& parameters);

void write_master_key(ChunkWriter& out, const Scheme& scheme, const MasterKey& key);
MasterKey read_master_key(const HeldChunks& chunks, const Scheme& scheme);
std::uint64_t master_key_file_size(const Header& header, const Parameters& parameters);

}  // namespace fetool::rlwe
