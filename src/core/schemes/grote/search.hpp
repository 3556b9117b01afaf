#pragma once

#include <functional>

#include "core/schemes/ckks/arithmetic.hpp"
#include "core/schemes/grote/pooling.hpp"

namespace fetool::grote {

// A block of the gallery, wherever it is kept. Block b starts at the position b * block_size.
struct Block {
  ring::ConstResidues words;
  std::vector<bool> live;  // For each position. If there is none at all, `words` is not read.
};

ckks::CiphertextView diagonal_of(const Scheme& scheme, ring::ConstResidues block,
                                 std::size_t diagonal);

// The stages of the paper's Table 1. Exact pooling compares before it pools, and has no power.
enum class Stage { similarity, merge, power, pooling, comparison };

// Called as each stage ends, for some part of a grid, with what it has made.
using Observer = std::function<void(Stage, const Sheets&)>;

// The server's work. It borrows the scheme and the keys.
class Searcher {
 public:
  Searcher(const Scheme& scheme, const ckks::SwitchingKeys& keys);

  using Probe = std::vector<ckks::Ciphertext>;
  // The baby steps, once for all grids.
  Probe prepare(const ckks::Ciphertext& probe) const;

  // The indicators of the grid that has these blocks, of which one at least has a live position.
  // Scores are within Parameters::score_error; protocols/grote/README.md has the errors of the
  // later stages.
  ckks::Ciphertext search(const Probe& probe, std::span<const Block> blocks,
                          const Observer& observer = {}) const;

 private:
  ckks::Ciphertext score(const Probe& probe, const Block& block) const;
  std::optional<ckks::Ciphertext> merge(Sheets scores, std::span<const Block> blocks) const;
  ckks::Ciphertext test(ckks::Ciphertext scores) const;

  const Scheme& scheme_;
  ckks::Evaluator evaluator_;
  std::optional<Comparison> comparison_;  // Under power pooling.
  std::vector<double> step_;
};

// Of the indicators: small enough that a grid full of hits still fits the one prime that is left.
// A coefficient is at most the scale times the mean size of a slot. Rows and columns then each sum
// to sheets * slots, so that is 2^29 / 4, and half the prime is twice as much.
double result_scale(const Parameters& parameters);

}  // namespace fetool::grote
