#pragma once

#include <cstddef>
#include <vector>

// What power pooling costs in accuracy, worked out in the clear from measured scores.
namespace fetool::grote {

struct ScoreShare {
  double score;
  double share;  // Of all the pairs of its class.
};
using ScoreShares = std::vector<ScoreShare>;

struct PooledRate {
  std::size_t alpha;  // 0 for exact pooling, where a pool is lit if any member matches.
  std::size_t group_size;
  // The lone score that lights a pool. It is set so that a pool of strangers lights just as often
  // as under exact pooling.
  double threshold;
  // The chance that a genuine score among strangers leaves its pool dark; and that it leaves its
  // row or its column dark, in a square of such pools.
  double pool_misses;
  double grid_misses;
  bool as_set_up = false;  // This is the alpha that setup takes for such a grid.
};

// For each group size in turn, exact pooling and then each alpha, with that of setup last if it has
// one. The strangers in a pool are taken to score independently.
std::vector<PooledRate> pooled_rates(const ScoreShares& genuine, const ScoreShares& impostor,
                                     double threshold);

}  // namespace fetool::grote
