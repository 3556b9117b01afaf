#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/memory.hpp"
#include "core/kernels/binary_field.hpp"

namespace fetool::trio {

using Cells = SecretBuffer<std::uint64_t>;

// An invertible Bloom table (Goodrich and Mitzenmacher, 2011) over GF(2^64). An id of weight c adds
// c * (1, its hash, its bytes) to one cell in each of six parts. A and B give a person the same
// weight unless the probe matches them, so the sum of their tables holds only the hits.
class HitTable {
 public:
  static constexpr std::size_t parts = 6;
  static constexpr std::size_t part_cells = 64;
  // It nearly always gives back this many, and seldom more than 250.
  static constexpr std::size_t usual_hits = 200;
  static constexpr std::size_t most_id_words = 128;

  static constexpr std::size_t words_for(std::size_t id_words) {
    return parts * part_cells * (id_words + 2);
  }

  // Ids are text of up to 8 * id_words bytes. They are no secret from whoever adds them.
  HitTable(std::size_t id_words, std::uint64_t salt);

  void add(std::string_view id, std::uint64_t weight);
  void add_cells(std::span<const std::uint64_t> other);
  const Cells& cells() const { return cells_; }

  // Empties the table, and returns the ids. Nothing if there are too many to tell apart.
  std::optional<std::vector<std::string>> peel();

 private:
  std::uint64_t hash_of(std::string_view id) const;
  static std::size_t cell_of(std::uint64_t hash, std::size_t part);
  std::optional<std::string> lone_id_in(std::size_t cell) const;

  std::size_t width_;
  std::uint64_t salt_;
  kernels::FieldScaler scale_ = kernels::field_scaler();
  Cells cells_;
  Cells entry_;
};

}  // namespace fetool::trio
