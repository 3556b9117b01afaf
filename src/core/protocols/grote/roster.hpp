#pragma once

#include "core/protocol/chunk.hpp"
#include "core/schemes/grote/scheme.hpp"
#include "core/store/block_gallery.hpp"

namespace fetool::grote {

// A grid can name one template only, so a person's second goes in a second layer, and so on. Each
// layer starts a grid.
store::Roster in_layers(store::Roster roster);

// The blocks of each grid. Within a layer they are laid end to end.
std::vector<std::span<const store::GalleryBlock>> grids_of(
    const Parameters& parameters, std::span<const store::GalleryBlock> blocks);

// Who is where in a search.
struct Roster {
  std::vector<std::uint64_t> positions;  // Rising.
  std::vector<std::string> ids;

  static Roster of(const Parameters& parameters, store::Roster stored);

  std::size_t grids(const Parameters& parameters) const {
    return positions.empty() ? 0 : positions.back() / parameters.grid + 1;
  }
  void fields(Chunk& chunk);
};

}  // namespace fetool::grote
