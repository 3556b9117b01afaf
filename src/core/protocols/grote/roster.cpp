#include "core/protocols/grote/roster.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/protocol/identification/messages.hpp"

namespace fetool::grote {

store::Roster in_layers(store::Roster roster) {
  std::unordered_map<std::string_view, std::size_t> templates_seen;
  std::vector<store::Roster> layers;
  auto id = roster.ids.begin();
  for (const store::GalleryBlock& block : roster.blocks) {
    for (const std::uint32_t slot : block.live) {
      const std::size_t depth = templates_seen[*id]++;
      store::Roster& layer = depth < layers.size() ? layers[depth] : layers.emplace_back();
      if (layer.blocks.empty() || layer.blocks.back().file != block.file) {
        layer.blocks.push_back(
            {block.file, block.used, {}, block.number, depth > 0 && layer.blocks.empty()});
      }
      layer.blocks.back().live.push_back(slot);
      layer.ids.push_back(*id++);
    }
  }
  roster = {};
  for (store::Roster& layer : layers) {
    std::ranges::move(layer.blocks, std::back_inserter(roster.blocks));
    std::ranges::move(layer.ids, std::back_inserter(roster.ids));
  }
  return roster;
}

std::vector<std::span<const store::GalleryBlock>> grids_of(
    const Parameters& parameters, std::span<const store::GalleryBlock> blocks) {
  const std::size_t most = parameters.grid / Layout(parameters).block_size;
  std::vector<std::span<const store::GalleryBlock>> grids;
  for (; !blocks.empty(); blocks = blocks.subspan(grids.back().size())) {
    std::size_t count = 1;
    while (count < std::min(most, blocks.size()) && !blocks[count].starts_layer) {
      ++count;
    }
    grids.push_back(blocks.first(count));
  }
  return grids;
}

Roster Roster::of(const Parameters& parameters, store::Roster stored) {
  const std::size_t block_size = Layout(parameters).block_size;
  Roster roster{{}, std::move(stored.ids)};
  std::size_t first = 0;
  for (const auto grid : grids_of(parameters, stored.blocks)) {
    for (std::size_t block = 0; block < grid.size(); ++block) {
      for (const std::uint32_t slot : grid[block].live) {
        roster.positions.push_back(first + block * block_size + slot);
      }
    }
    first += parameters.grid;
  }
  return roster;
}

void Roster::fields(Chunk& chunk) {
  std::uint64_t count = ids.size();
  chunk.number(count);
  for (std::size_t i = 0; i < count; ++i) {
    chunk.number(chunk.reading() ? positions.emplace_back() : positions[i]);
  }
  identification::id_lines(chunk, ids);
  chunk.require(ids.size() == count, "its positions do not fit its ids");
}

}  // namespace fetool::grote
