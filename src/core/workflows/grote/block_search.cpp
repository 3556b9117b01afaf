#include "core/workflows/grote/block_search.hpp"

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"

namespace fetool::grote {
namespace {

// Each takes hundreds of megabytes while it is searched for.
constexpr std::size_t most_probes_at_once = 4;

}  // namespace

BlockSearch::BlockSearch(const Scheme& scheme, ckks::SwitchingKeys keys,
                         std::span<const store::GalleryBlock> blocks, OpenBlock open)
    : scheme_(scheme),
      blocks_(blocks),
      open_(std::move(open)),
      keys_(std::move(keys)),
      searcher_(scheme, keys_) {}

void BlockSearch::run(std::size_t count,
                      const std::function<ckks::Ciphertext(std::size_t)>& probe_at,
                      const std::function<void(std::size_t, const Indicators&)>& take) const {
  Progress progress("searching", count);
  for (std::size_t first = 0; first < count;) {
    const bool side_by_side = thread_count() <= std::min(count - first, most_probes_at_once);
    std::vector<Searcher::Probe> probes(side_by_side ? thread_count() : 1);
    parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
      probes[index] = searcher_.prepare(probe_at(first + index));
    });
    for (const Indicators& indicators : search_grids(probes)) {
      take(first++, indicators);
      progress.advance();
    }
  }
}

std::vector<Indicators> BlockSearch::search_grids(
    const std::vector<Searcher::Probe>& probes) const {
  const std::size_t per_grid = scheme_.parameters.grid / scheme_.layout.block_size;
  std::vector<Indicators> found(probes.size());
  for (std::size_t first = 0; first < blocks_.size(); first += per_grid) {
    std::vector<Block> blocks(std::min(per_grid, blocks_.size() - first));
    std::vector<std::optional<StoredBlock>> stored(blocks.size());
    parallel_for(blocks.size(), [&](std::size_t index, std::size_t /*worker*/) {
      const store::GalleryBlock& entry = blocks_[first + index];
      blocks[index] = stored[index].emplace(scheme_, open_(entry), entry).block;
    });
    parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
      found[index].push_back(searcher_.search(probes[index], blocks));
    });
  }
  return found;
}

}  // namespace fetool::grote
