#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/format/file_reader.hpp"
#include "core/format/sodium.hpp"

// Where a user's file names its columns, the file that is made from it has a chunk that lists them,
// among those of its rows. A key lists the names. A ciphertext lists only digests, salted with the
// setup's id so that those of different clients can be compared.
namespace fetool::functions {

using ColumnNames = std::vector<std::string>;
using ColumnDigests = std::vector<std::uint64_t>;

ColumnDigests digests_of(const Setup& setup, const ColumnNames& names);

SecretBytes key_column_list(const Setup& setup, const ColumnNames& names);
SecretBytes ciphertext_column_list(const Setup& setup, const ColumnNames& names);

// These read what follows the start of a list, which has `count` columns.
ColumnNames read_key_columns(ByteReader& in, std::size_t count);
ColumnDigests read_ciphertext_columns(ByteReader& in, std::size_t count);

// The chunks of a file that are not lists of columns. A file with none is damaged.
class RowChunks {
 public:
  // `take_list` gets each list on the way.
  RowChunks(FileReader& file, std::function<void(ByteReader&)> take_list);

  // Notes (row_notes.hpp) then go to `take_note`, and `pass` is told of each row and of the end.
  RowChunks with_notes(std::function<void(ByteReader&)> take_note,
                       std::function<void(bool is_end)> pass) &&;

  // A view lasts until the next call.
  std::optional<ByteReader> next();
  // Checks that no row is left.
  void finish();

 private:
  FileReader* file_;
  Digest list_start_;
  std::function<void(ByteReader&)> take_list_;
  Digest note_start_{};
  std::function<void(ByteReader&)> take_note_;
  std::function<void(bool)> pass_ = [](bool /*is_end*/) {};
  bool has_row_ = false;
};

}  // namespace fetool::functions
