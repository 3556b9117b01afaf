#pragma once

#include <functional>

#include "cli/functions/function_rows.hpp"
#include "cli/functions/pairing/settings.hpp"
#include "core/math/pairing/staged_logarithm.hpp"

// In the files of the pairing workflows, each vector or key is one chunk. These functions pass
// batches of them to threads.
namespace fetool::pairing {

using Row = std::span<const std::int64_t>;

using MakeChunk = std::function<void(Row, ByteWriter&)>;

// Each writes a chunk for each row of the call's inputs, and finishes `out`. function_rows.hpp says
// what `judged` means.
void write_ciphertexts(Call& call, const Settings& settings, FileWriter& out,
                       const MakeChunk& encrypt);
void write_keys(Call& call, const Settings& settings, FileWriter& out, const MakeChunk& derive,
                bool judged = true);

// A result in units, or nothing if the logarithm found none within the bounds.
using Result = std::optional<std::int64_t>;

// Prints one row. A missing result is bad input, reported against `place`.
void write_results(Decryption& decryption, const Settings& settings, std::span<const Result> found,
                   std::string_view place);

// Prints a row for each chunk of the call's ciphertexts. `decrypt` takes from one to `most_at_once`
// chunks, and gives a row for each.
using ResultRows = std::vector<std::vector<Result>>;
void decrypt_chunks(Call& call, const Settings& settings, Decryption& decryption,
                    std::size_t most_at_once,
                    const std::function<ResultRows(std::span<ByteReader>)>& decrypt);

// result_of(k) for each of `count` keys, on all threads.
std::vector<Result> for_each_key(std::size_t count,
                                 const std::function<Result(std::size_t)>& result_of);

// To the base e(g1, g2).
StagedLogarithm standard_logarithm(const Settings& settings, std::size_t searches);

// A row of y, as signed 64-bit numbers. One outside the bound is damage.
SecretBuffer<std::int64_t> read_weights(ByteReader& in, const Settings& settings);

// The next chunk, which is one seed.
Seed read_seed(FileReader& key);

}  // namespace fetool::pairing
