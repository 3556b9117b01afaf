#pragma once

#include "core/protocol/chunk.hpp"
#include "core/schemes/grote/scheme.hpp"
#include "core/store/block_gallery.hpp"

namespace fetool::grote {

// Who is where in a search, which lays its blocks end to end.
struct Roster {
  std::vector<std::uint64_t> positions;  // Rising.
  std::vector<std::string> ids;

  static Roster of(const Layout& layout, store::Roster stored);

  std::size_t grids(const Parameters& parameters) const {
    return positions.empty() ? 0 : positions.back() / parameters.grid + 1;
  }
  void fields(Chunk& chunk);
};

}  // namespace fetool::grote
