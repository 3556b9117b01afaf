#include "cli/protocols/monchi/timed_search.hpp"

#include <chrono>

#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"

namespace fetool::monchi {

Hits timed_search(const Scheme& scheme, const bgv::Keys& keys, std::span<const std::int32_t> probes,
                  const SearchedBlocks& blocks, StepTimes& times) {
  // Few enough that they are still in the cache when the holders use them.
  constexpr std::size_t keys_at_once = 8192;
  auto lap = [last = std::chrono::steady_clock::now()](double& total) mutable {
    const auto now = std::chrono::steady_clock::now();
    total += std::chrono::duration<double>(now - std::exchange(last, now)).count();
  };
  const std::vector<bgv::Bundle> bundles =
      bgv::encrypt_probes(scheme.context, keys.public_key, probes, random::fresh_seed());
  lap(times.encrypt);

  std::size_t templates = 0;
  for (const bgv::Slots& slots : blocks.slots) {
    templates += slots.size();
  }
  std::array sharers{ScoreSharer(scheme, keys.shares[0], bundles.size(), templates),
                     ScoreSharer(scheme, keys.shares[1], bundles.size(), templates)};
  for (const Tile& tile : evaluate(scheme, bundles, blocks)) {
    lap(times.evaluate);
    sharers[0].absorb(tile);
    sharers[1].absorb(tile);
    lap(times.share);
  }
  lap(times.evaluate);

  std::array shares{sharers[0].take(scheme.settings.encoding.offset()),
                    sharers[1].take(scheme.settings.encoding.offset())};
  std::array answers{Shares(shares[0].size()), Shares(shares[0].size())};
  Bytes corrections;
  for (std::size_t first = 0; first < shares[0].size(); first += keys_at_once) {
    const std::size_t count = std::min(keys_at_once, shares[0].size() - first);
    const auto part = [&](Shares& all) { return std::span(all).subspan(first, count); };
    const std::array seeds{random::fresh_seed(), random::fresh_seed()};
    deal_keys(scheme, seeds, count, corrections);
    lap(times.deal);
    for (const unsigned holder : {0, 1}) {
      scheme.gate.mask(seeds[holder], 0, part(shares[holder]));
    }
    lap(times.share);
    for (const unsigned holder : {0, 1}) {
      compare(scheme, holder, {seeds[holder], 0, corrections}, part(shares[0]), part(shares[1]),
              part(answers[holder]));
    }
    lap(times.compare);
  }
  Hits hits = decide(bundles.size(), answers[0], answers[1]);
  lap(times.compare);
  return hits;
}

}  // namespace fetool::monchi
