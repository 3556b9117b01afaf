#pragma once

#include <functional>

#include "core/math/pairing/logarithm.hpp"
#include "core/workflows/pairing/settings.hpp"

// In the files of the pairing workflows, each vector or key is one chunk. These functions pass
// batches of them to threads.
namespace fetool::pairing {

using Row = std::span<const std::int64_t>;

// Writes a chunk for each row of the call's inputs, and returns their number.
std::uint64_t write_rows(Call& call, FileWriter& out, std::size_t length,
                         const input::IntegerRange& range,
                         const std::function<void(Row, ByteWriter&)>& make_chunk);

// A result in units, or nothing if the logarithm found none within the bounds.
using Result = std::optional<std::int64_t>;

// Prints one row. A missing result is bad input, reported against `place`.
void write_results(Call& call, const Settings& settings, std::uint64_t row,
                   std::span<const Result> found, std::string_view place);

// Prints a row for each chunk of the call's ciphertexts.
void decrypt_chunks(Call& call, const Settings& settings,
                    const std::function<std::vector<Result>(ByteReader&)>& decrypt);

// result_of(k) for each of `count` keys, on all threads.
std::vector<Result> for_each_key(std::size_t count,
                                 const std::function<Result(std::size_t)>& result_of);

// To the base e(g1, g2).
Logarithm standard_logarithm(const Settings& settings, std::size_t searches);

// A row of y, as signed 64-bit numbers. One outside the bound is damage.
SecretBuffer<std::int64_t> read_weights(ByteReader& in, const Settings& settings);

// The next chunk, which is one seed.
Seed read_seed(FileReader& key);

}  // namespace fetool::pairing
