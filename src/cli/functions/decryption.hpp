#pragma once

#include <deque>

#include <gmpxx.h>

#include "cli/functions/integer_task.hpp"
#include "core/functions/column_check.hpp"
#include "core/functions/row_notes.hpp"

namespace fetool {

// The way from function keys and ciphertexts to what `decrypt` prints. It takes the names, scales
// and ids out of the files as their rows are read, and puts them together with the results.
class Decryption {
 public:
  // --names, --best and --format.
  static const OptionSpecs& options();

  // `task` must outlive this object, and this object the chunks that it gives.
  Decryption(Call& call, const IntegerTask& task, const functions::Shape& shape);

  // The rows of a file. Keys come first, and each file is done with before the next.
  functions::RowChunks keys_in(FileReader& file);
  functions::RowChunks ciphertexts_in(FileReader& file);
  // For the ciphertexts of a round, which have no ids.
  functions::ColumnCheck& columns() { return columns_; }

  // One for each key that has been read, in the order of the results.
  std::vector<functions::ResultNote> notes;

  // The next row, as a decimal integer of units for each key.
  void write(std::span<const std::string> units);
  void finish();

 private:
  void start();
  std::optional<std::string> next_id();
  void end_ciphertexts();
  std::string in_own_units(std::size_t key, const std::string& units) const;
  void hold_for_array(const std::string& number);
  void write_text(const std::optional<std::string>& id, std::vector<std::string> numbers);

  Call& call_;
  const IntegerTask& task_;
  int degree_;
  functions::ColumnCheck columns_;
  bool as_array_;
  bool with_names_;
  bool only_best_;

  std::vector<std::string> names_;
  std::vector<mpz_class> intercepts_;  // In units.
  std::uint64_t row_ = 0;
  bool has_id_column_ = false;
  std::string file_;                  // Of the ciphertexts being read,
  std::deque<std::string> ids_;       // the ids that await their rows,
  std::optional<bool> file_has_ids_;  // and what its first row showed.
  ByteWriter items_;  // An array's header has its number of rows, so its items must wait.
};

}  // namespace fetool
