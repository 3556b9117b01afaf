#include "core/schemes/shade/table.hpp"

#include <algorithm>

#include "core/base/declassify.hpp"
#include "core/random/stream.hpp"
#include "core/schemes/shade/field.hpp"

namespace fetool::shade {
namespace {

Words draw_residues(const Seed& seed, std::uint16_t purpose, std::size_t count) {
  Words residues = draw_words(seed, purpose, 0, count);
  std::ranges::transform(residues, residues.begin(), field::reduce);
  return residues;
}

}  // namespace

bool are_residues(WordView words) {
  std::uint64_t excess = 0;
  for (const std::uint64_t word : words) {
    excess |= word ^ field::reduce(word);
  }
  return declassified(excess == 0);
}

Words draw_words(const Seed& seed, std::uint16_t purpose, std::uint64_t index, std::size_t count) {
  Words words(count);
  random::Stream(seed, purpose, index)
      .fill({reinterpret_cast<std::uint8_t*>(words.data()), count * sizeof(std::uint64_t)});
  return words;
}

Share Table::token_share(const Seed& seed) const {
  return {draw_words(seed, 0, 0, cell_words), draw_residues(seed, 1, tag_count)};
}

Share Table::server_share(Share whole, const Seed& token_seed) const {
  const Share token = token_share(token_seed);
  for (std::size_t i = 0; i < cell_words; ++i) {
    whole.cells[i] = format.subtract_lanes(whole.cells[i], token.cells[i]);
  }
  std::ranges::transform(whole.tags, token.tags, whole.tags.begin(), field::subtract);
  return whole;
}

Share Table::blank_table(const Seed& alpha_seed) const {
  return {Words(cell_words, 0), Words(tag_count, 0), draw_residues(alpha_seed, 0, alpha_count)};
}

}  // namespace fetool::shade
