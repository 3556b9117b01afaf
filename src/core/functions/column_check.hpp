#pragma once

#include <map>

#include "core/functions/column_lists.hpp"
#include "core/functions/shape.hpp"

namespace fetool::functions {

// Weights meet values by position. This sees the keys and then the ciphertexts of one decryption,
// and finds where their names say that the positions are wrong, which is bad input. A file that
// names no columns, or other ones, is taken as it stands.
class ColumnCheck {
 public:
  ColumnCheck(Setup setup, const Shape& shape);

  // The rows of a file. Its lists are checked as they come, except those of a round.
  RowChunks keys_in(FileReader& file);
  RowChunks ciphertexts_in(FileReader& file, std::size_t client = 0);

  // Checks the ciphertexts of all the clients, once each has been read.
  void check_round();

 private:
  struct Columns {
    std::string file;
    ColumnDigests digests;
    ColumnNames names;  // Only a key has them.
  };
  // The first list of each set of columns, by its digests in rising order.
  using Orders = std::map<ColumnDigests, Columns>;

  // An earlier list that has the same columns in another order.
  static const Columns* other_order(Orders& seen, const Columns& columns);
  void add_weights(const std::string& file, ColumnNames names);
  void check_against(const Columns& weights) const;
  bool is_named_by_every_key(std::size_t client) const;

  Setup setup_;
  Shape shape_;
  std::size_t key_files_ = 0;
  std::size_t named_key_files_ = 0;
  Orders key_orders_;
  std::vector<Columns> weights_;  // Each distinct list, with a column for each entry.
  Orders value_orders_;
  std::vector<Columns> values_;  // The latest of each client; empty if it named none.
};

}  // namespace fetool::functions
