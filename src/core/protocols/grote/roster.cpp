#include "core/protocols/grote/roster.hpp"

#include "core/protocol/identification/messages.hpp"

namespace fetool::grote {

Roster Roster::of(const Layout& layout, store::Roster stored) {
  Roster roster{{}, std::move(stored.ids)};
  for (std::size_t block = 0; block < stored.blocks.size(); ++block) {
    for (const std::uint32_t slot : stored.blocks[block].live) {
      roster.positions.push_back(block * layout.block_size + slot);
    }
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
