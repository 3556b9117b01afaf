#pragma once

#include "core/schemes/grote/parameters.hpp"

namespace fetool::grote {

// A slot holds two features, as its real and imaginary part. Their number is a power of two.
std::size_t feature_pairs(std::size_t length);

// Where templates, scores and indicators lie among the slots.
//
// A block of the gallery is `diagonals` ciphertexts. Each is cut into `groups` runs of `stride`
// slots, and a template has the same slot in every run. Diagonal k is multiplied by the probe
// rotated k places, so its slot j holds the pair of features that the probe has in slot j + k.
// Summing the diagonals, then the runs, leaves each score in every run; a mask keeps one.
struct Layout {
  explicit Layout(const Parameters& parameters);

  std::size_t pair_at(std::size_t slot) const {
    return slot % slots / stride * diagonals + slot % diagonals;
  }

  // A grid's scores fill its `sheets` ciphertexts row by row. The indicators share one: those of
  // rows take the last slots of each run of `columns`, and those of columns the first.
  std::size_t row_slot(std::size_t row) const;
  // Under power pooling, for the sum of all the other rows.
  std::size_t rest_slot(std::size_t row) const { return (row_slot(row) + slots - sheets) % slots; }
  std::size_t column_slot(std::size_t column) const;

  std::size_t slots;
  std::size_t diagonals;
  std::size_t groups;
  std::size_t stride;
  std::size_t block_size;  // Positions in a block.
  std::size_t sheet_size;  // Scores in a ciphertext.
  std::size_t sheets;
  std::size_t columns;
};

}  // namespace fetool::grote
