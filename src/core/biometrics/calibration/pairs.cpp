#include "core/biometrics/calibration/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"

namespace fetool::calibration {
namespace {

constexpr std::size_t most_groups = 50;
constexpr std::size_t most_in_block = 256;

struct Block {
  std::size_t group;
  Indices templates;
};

std::vector<Block> blocks_of(const std::vector<std::vector<std::uint32_t>>& groups) {
  std::vector<Block> blocks;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (Indices rest = groups[group]; !rest.empty();) {
      blocks.push_back({group, rest.first(std::min(most_in_block, rest.size()))});
      rest = rest.subspan(blocks.back().templates.size());
    }
  }
  return blocks;
}

struct ClassCounts {
  ErrorCurve::Counts all;
  std::vector<ErrorCurve::Counts> by_group;

  void add(const std::vector<std::uint32_t>& bins, std::size_t group, std::size_t other_group) {
    for (const std::uint32_t bin : bins) {
      ++all[bin];
      ++by_group[group][bin];
      by_group[other_group][bin] += other_group == group ? 0 : 1;
    }
  }
};

// The outcome of one block of probes against one of references.
struct Tile {
  SecretBuffer<double> scores;
  std::vector<std::uint32_t> genuine;
  std::vector<std::uint32_t> impostor;
  std::uint64_t unscored = 0;

  // Each reference stands for all of a person's samples in the gallery.
  void score_people(const Scorer& scorer, Indices probes, Indices references,
                    const People& people) {
    const ScoreKind kind = scorer.kind();
    SecretBuffer<double> further(scores.size());
    std::vector<std::uint32_t> nth(references.begin(), references.end());
    const auto has_more_than = [&](std::size_t count) {
      return
          [&people, count](std::size_t one) { return people.samples_beside(one).size() > count; };
    };
    for (std::size_t rank = 1; std::ranges::any_of(references, has_more_than(rank)); ++rank) {
      for (std::uint32_t& reference : nth) {
        const Indices own = people.samples_beside(reference);
        reference = own[std::min(rank, own.size() - 1)];
      }
      scorer.score(probes, nth, further);
      for (std::size_t i = 0; i < scores.size(); ++i) {
        if (!kind.takes_mean) {
          scores[i] = kind.rule == MatchRule::at_least ? std::fmax(scores[i], further[i])
                                                       : std::fmin(scores[i], further[i]);
        } else if (has_more_than(rank)(references[i % references.size()])) {
          scores[i] += (further[i] - scores[i]) / static_cast<double>(rank + 1);
        }
      }
    }
  }

  void sort(Indices probes, Indices references, const People& people, const ThresholdGrid& grid,
            bool symmetric) {
    genuine.clear();
    impostor.clear();
    unscored = 0;
    const bool diagonal = probes.data() == references.data();
    for (std::size_t row = 0; row < probes.size(); ++row) {
      for (std::size_t column = diagonal && symmetric ? row : 0; column < references.size();
           ++column) {
        if (!diagonal || row != column) {
          const double score = scores[row * references.size() + column];
          unscored += std::isnan(score) ? 1 : 0;
          (people.of(probes[row]) == people.of(references[column]) ? genuine : impostor)
              .push_back(static_cast<std::uint32_t>(grid.first_match(score)));
        }
      }
    }
  }
};

}  // namespace

People::People(const std::vector<std::string>& labels, std::size_t enrolled)
    : person_(labels.size()) {
  std::map<std::string_view, std::vector<std::uint32_t>> by_label;
  for (std::uint32_t index = 0; index < labels.size(); ++index) {
    by_label[labels[index]].push_back(index);
  }
  // Dealt from those with the most templates down, groups come out nearly equal.
  std::vector<std::vector<std::uint32_t>> people;
  people.reserve(by_label.size());
  for (auto& [label, templates] : by_label) {
    people.push_back(std::move(templates));
  }
  std::ranges::stable_sort(people, std::greater{}, &std::vector<std::uint32_t>::size);
  groups_.resize(std::min(people.size(), most_groups));
  for (const std::vector<std::uint32_t>& templates : people) {
    for (const std::uint32_t index : templates) {
      person_[index] = static_cast<std::uint32_t>(size_);
    }
    const auto probes =
        templates.begin() + static_cast<std::ptrdiff_t>(std::min(enrolled, templates.size()));
    std::copy(probes, templates.end(), std::back_inserter(groups_[size_ % groups_.size()]));
    if (enrolled > 0) {
      gallery_.emplace_back(templates.begin(), probes);
      genuine_pairs_ += templates.end() - probes;
    } else {
      genuine_pairs_ += templates.size() * (templates.size() - 1) / 2;
    }
    ++size_;
  }
}

void People::enrol(Scorer& scorer) {
  for (std::vector<std::uint32_t>& samples : gallery_) {
    if (scorer.average(samples)) {
      samples.resize(1);
    }
  }
}

std::vector<std::vector<std::uint32_t>> People::gallery_groups() const {
  std::vector<std::vector<std::uint32_t>> groups(groups_.size());
  for (std::size_t person = 0; person < gallery_.size(); ++person) {
    groups[person % groups.size()].push_back(gallery_[person].front());
  }
  return groups;
}

std::uint64_t People::impostor_pairs() const {
  if (has_gallery()) {
    return genuine_pairs_ * (size_ - 1);
  }
  return person_.size() * (person_.size() - 1) / 2 - genuine_pairs_;
}

Curves score_all_pairs(const Scorer& scorer, const People& people) {
  const ScoreKind kind = scorer.kind();
  const ThresholdGrid grid(kind);
  const std::vector<Block> blocks = blocks_of(people.groups());
  const auto gallery = people.gallery_groups();
  const std::vector<Block> others = people.has_gallery() ? blocks_of(gallery) : blocks;
  const bool symmetric = kind.symmetric && !people.has_gallery();
  const ErrorCurve::Counts zeros(grid.size() + 1);
  ClassCounts genuine{zeros, {people.groups().size(), zeros}};
  ClassCounts impostor = genuine;
  std::uint64_t unscored = 0;

  std::mutex counting;
  PerWorker<Tile> tiles([] { return Tile{}; });
  Progress progress("scoring pairs",
                    blocks.size() * (symmetric ? others.size() + 1 : 2 * others.size()) / 2);
  parallel_for(blocks.size() * others.size(), [&](std::size_t index, std::size_t worker) {
    const Block& probes = blocks[index / others.size()];
    const Block& references = others[index % others.size()];
    if (symmetric && index % others.size() < index / others.size()) {
      return;
    }
    Tile& tile = tiles[worker];
    tile.scores.resize(probes.templates.size() * references.templates.size());
    scorer.score(probes.templates, references.templates, tile.scores);
    if (people.has_gallery()) {
      tile.score_people(scorer, probes.templates, references.templates, people);
    }
    tile.sort(probes.templates, references.templates, people, grid, symmetric);
    progress.advance();
    const std::scoped_lock lock(counting);
    genuine.add(tile.genuine, probes.group, references.group);
    impostor.add(tile.impostor, probes.group, references.group);
    unscored += tile.unscored;
  });
  return {kind, grid, ErrorCurve(false, std::move(impostor.all), std::move(impostor.by_group)),
          ErrorCurve(true, std::move(genuine.all), std::move(genuine.by_group)), unscored};
}

}  // namespace fetool::calibration
