#pragma once

#include <optional>

#include "core/format/file_reader.hpp"
#include "core/format/sodium.hpp"
#include "core/functions/table_layout.hpp"

// What a file says of one of its rows, in the clear, in a chunk that comes before that row's own. A
// ciphertext's note is the row's id, and a function key's says what to make of the row's result.
namespace fetool::functions {

struct ResultNote {
  std::string name;
  std::optional<Scale> scale;  // Just in the keys of a table.
  double intercept = 0;        // Is added after decryption.
};

// The first bytes of every note.
Digest start_of_note(const Setup& setup);

SecretBytes id_note(const Setup& setup, std::string_view id);
SecretBytes result_note(const Setup& setup, std::uint64_t row, const ResultNote& note);

// Reads what follows the start: the row's number in its file, and the note.
std::pair<std::uint64_t, ResultNote> read_result_note(ByteReader& in);

}  // namespace fetool::functions
