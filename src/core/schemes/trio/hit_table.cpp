#include "core/schemes/trio/hit_table.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/kernels/kernels.hpp"

namespace fetool::trio {
namespace {

// value^(2^64 - 2)
std::uint64_t field_inverse(std::uint64_t value, kernels::FieldScaler scale) {
  std::uint64_t inverse = 1;
  for (int bit = 1; bit < 64; ++bit) {
    scale(&value, &value, 1, value);
    scale(&inverse, &inverse, 1, value);
  }
  return inverse;
}

}  // namespace

HitTable::HitTable(std::size_t id_words, std::uint64_t salt)
    : width_(id_words + 2), salt_(salt), cells_(words_for(id_words), 0), entry_(width_) {}

// It need not resist collisions: the weights are uniform, and only enrollers choose ids.
std::uint64_t HitTable::hash_of(std::string_view id) const {
  return kernels::active().checksum(bytes_of(id).data(), id.size(), salt_);
}

std::size_t HitTable::cell_of(std::uint64_t hash, std::size_t part) {
  return part * part_cells + (hash >> 6 * part) % part_cells;
}

void HitTable::add(std::string_view id, std::uint64_t weight) {
  const std::uint64_t hash = hash_of(id);
  const std::size_t used = divide_up(id.size(), sizeof(std::uint64_t)) + 2;
  std::uint64_t* const entry = entry_.data();
  entry[used - 1] = 0;
  entry[0] = weight;
  entry[1] = hash;
  std::memcpy(entry + 2, id.data(), id.size());
  scale_(entry + 1, entry + 1, used - 1, weight);
  std::uint64_t* const cells = cells_.data();
  const std::size_t width = width_;
  for (std::size_t i = 0; i < used; ++i) {
    const std::uint64_t word = entry[i];
    for (std::size_t part = 0; part < parts; ++part) {
      cells[cell_of(hash, part) * width + i] ^= word;
    }
  }
}

void HitTable::add_cells(std::span<const std::uint64_t> other) {
  std::ranges::transform(cells_, other, cells_.begin(), std::bit_xor());
}

std::optional<std::string> HitTable::lone_id_in(std::size_t cell) const {
  const std::uint64_t* const words = &cells_[cell * width_];
  if (words[0] == 0) {
    return std::nullopt;
  }
  Cells plain(width_);
  scale_(plain.data(), words, width_, field_inverse(words[0], scale_));
  std::string_view id = text_of(bytes_of(plain).subspan(2 * sizeof(std::uint64_t)));
  id = id.substr(0, id.find_last_not_of('\0') + 1);
  const bool is_alone =
      !id.empty() && hash_of(id) == plain[1] && cell_of(plain[1], cell / part_cells) == cell;
  return is_alone ? std::optional<std::string>(id) : std::nullopt;
}

std::optional<std::vector<std::string>> HitTable::peel() {
  std::vector<std::string> ids;
  std::vector<std::size_t> pending(parts * part_cells);
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty() && ids.size() < parts * part_cells) {
    const std::size_t cell = pending.back();
    pending.pop_back();
    if (auto id = lone_id_in(cell)) {
      add(*id, cells_[cell * width_]);
      for (std::size_t part = 0; part < parts; ++part) {
        pending.push_back(cell_of(hash_of(*id), part));
      }
      ids.push_back(std::move(*id));
    }
  }
  const bool is_empty = std::ranges::all_of(cells_, [](std::uint64_t word) { return word == 0; });
  return is_empty ? std::optional(std::move(ids)) : std::nullopt;
}

}  // namespace fetool::trio
