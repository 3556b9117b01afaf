#include "core/protocols/monchi/scheme.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace fetool::monchi {
namespace {

// These bound a tile to a few tens of megabytes, and the part of the gallery that is mapped.
constexpr std::size_t most_scores_in_tile = 128;
constexpr std::size_t most_blocks_in_tile = 32;
constexpr std::size_t most_bytes_mapped = std::size_t{256} << 20;
// Less work than this does not repay waking a thread.
constexpr std::size_t batches_per_task = 8;

std::size_t bundles_in(const bgv::Context& context, std::size_t mebibytes) {
  return (mebibytes << 20) /
         (context.layout().parts * 2 * context.ring().words() * sizeof(std::uint32_t));
}

}  // namespace

Scheme::Scheme(const Settings& chosen)
    : settings(chosen), context(chosen.ring, chosen.layout()), gate(chosen.ring.plain_bits) {}

std::size_t Scheme::bundles_at_once() const {
  return std::clamp<std::size_t>(bundles_in(context, 128), 1, 16);
}

std::size_t Scheme::probes_in_a_pass() const {
  return std::clamp<std::size_t>(bundles_in(context, 512), 2, 16);
}

Pieces<Tile> evaluate(const Scheme& scheme, std::span<const bgv::Bundle> probes,
                      const SearchedBlocks& blocks) {
  const std::size_t step =
      std::clamp<std::size_t>(std::min(most_scores_in_tile / probes.size(),
                                       most_bytes_mapped / bgv::packed_bundle_size(scheme.context)),
                              1, most_blocks_in_tile);
  Tile tile{probes.size()};
  for (std::size_t first = 0; first < blocks.slots.size(); first += step) {
    const std::size_t count = std::min(step, blocks.slots.size() - first);
    bgv::score(scheme.context, probes, std::span(blocks.slots).subspan(first, count),
               blocks.open(first, count), tile.scores);
    co_yield tile;
  }
}

ScoreSharer::ScoreSharer(const Scheme& scheme, const bgv::KeyShare& key, std::size_t probes,
                         std::size_t templates)
    : scheme_(scheme),
      holder_(key.holder),
      decryptors_([&scheme, &key] { return bgv::Decryptor(scheme.context, key); }),
      templates_(templates),
      shares_(probes * templates) {}

void ScoreSharer::absorb(const Tile& tile) {
  const auto require = [](bool condition) {
    if (!condition) {
      throw bad_input("damaged: its scores do not fit the search that it names");
    }
  };
  group_ = first_template_ == 0 ? tile.probes : group_;
  require(group_ > 0 && group_ == tile.probes && tile.scores.size() % group_ == 0 &&
          (first_probe_ + group_) * templates_ <= shares_.size());
  std::vector<std::span<std::uint32_t>> places;
  for (std::size_t first = 0; first < tile.scores.size(); first += group_) {
    const bgv::Slots& slots = tile.scores[first].slots;
    require(slots.size() <= templates_ - first_template_);
    for (std::size_t probe = 0; probe < group_; ++probe) {
      require(tile.scores[first + probe].slots == slots);
      places.push_back(std::span(shares_).subspan(
          (first_probe_ + probe) * templates_ + first_template_, slots.size()));
    }
    first_template_ += slots.size();
  }
  parallel_for(places.size(), [&](std::size_t index, std::size_t worker) {
    decryptors_[worker].share_scores(tile.scores[index], places[index]);
  });
  if (first_template_ == templates_) {
    first_template_ = 0;
    first_probe_ += group_;
  }
}

Shares ScoreSharer::take(std::int64_t offset) {
  if (holder_ == 0) {
    for (std::uint32_t& share : shares_) {
      share += static_cast<std::uint32_t>(offset);
    }
  }
  return std::move(shares_);
}

void deal_keys(const Scheme& scheme, const std::array<Seed, 2>& seeds, std::size_t count,
               Bytes& corrections) {
  const std::size_t size = scheme.gate.correction_bytes();
  const std::size_t batches = divide_up(count, fss::batch_size);
  corrections.resize(batches * size);
  parallel_for(divide_up(batches, batches_per_task / 2), [&](std::size_t task, std::size_t) {
    const std::size_t first = task * (batches_per_task / 2);
    for (std::size_t batch = first; batch < std::min(first + batches_per_task / 2, batches);
         ++batch) {
      scheme.gate.deal(seeds, batch, std::span(corrections).subspan(batch * size, size));
    }
  });
}

void compare(const Scheme& scheme, unsigned holder, const KeyRun& keys,
             std::span<const std::uint32_t> first_masked,
             std::span<const std::uint32_t> second_masked, std::span<std::uint32_t> answers) {
  const std::size_t size = scheme.gate.correction_bytes();
  const auto compare_batch = [&](std::uint64_t batch, std::size_t lane, std::size_t at,
                                 std::size_t count) {
    // The other lanes' keys belong to other searches. They see zeros, and their answers are
    // dropped.
    fss::Batch<std::uint32_t> opened{};
    for (std::size_t i = 0; i < count; ++i) {
      opened[lane + i] = (first_masked[at + i] + second_masked[at + i]) & scheme.gate.value_mask();
    }
    const fss::Batch<std::uint8_t> bits = scheme.gate.evaluate(
        holder, keys.seed, batch, keys.corrections.subspan(batch * size, size), opened);
    std::copy_n(&bits[lane], count, &answers[at]);
  };
  constexpr std::size_t step = batches_per_task * fss::batch_size;
  const std::size_t lead = keys.first % fss::batch_size;  // So that tasks end where batches do.
  parallel_for(divide_up(lead + answers.size(), step), [&](std::size_t task, std::size_t) {
    const std::size_t begin = std::max(task * step, lead) - lead;
    const std::size_t end = std::min((task + 1) * step - lead, answers.size());
    fss::for_each_batch(keys.first + begin, end - begin,
                        [&](std::uint64_t batch, std::size_t lane, std::size_t at,
                            std::size_t count) { compare_batch(batch, lane, begin + at, count); });
  });
}

Hits decide(std::size_t probes, const Shares& first_answers, const Shares& second_answers) {
  Hits hits(probes);
  const std::size_t templates = first_answers.size() / probes;
  for (std::size_t i = 0; i < first_answers.size(); ++i) {
    if (first_answers[i] != second_answers[i]) {
      hits[i / templates].push_back(i % templates);
    }
  }
  return hits;
}

}  // namespace fetool::monchi
