#pragma once

#include <functional>

#include "core/biometrics/embedding.hpp"
#include "core/biometrics/lookalikes.hpp"

namespace fetool::embedding {

// A batch whose people match one another, and the likeliest reason.
struct Lookalikes {
  enum class Cause {
    euclidean_threshold,  // The threshold suits these embeddings as a distance, not as a cosine.
    cosine_distance,      // It suits them as 1 - cosine.
    squared_distance,     // It suits them as the square of a distance.
    unsigned_values,      // They are whole numbers from 0 up, whose offset makes them all alike.
    lenient_threshold,
    copies  // They are as good as equal, and no threshold tells them apart.
  };

  lookalikes::PairCount count;
  Cause cause;
  double median_score;
  double strict_score;  // Which only 1 pair in 20 reaches. The right threshold is stricter still.
};

// Watches a batch of embeddings go by, in flat memory, for people who match one another.
class Batch {
 public:
  explicit Batch(const Rule& rule) : rule_(rule) {}

  const Rule& rule() const { return rule_; }
  // The vector must have a direction.
  void add(std::span<const double> values) {
    offer([&] { return values; });
  }
  // The same, but `fetch` is called only if the vector is needed.
  void offer(const std::function<std::span<const double>()>& fetch);
  std::optional<Lookalikes> find_lookalikes() const;

 private:
  struct Kept {
    SecretBuffer<float> unit;
    double norm;
    bool is_unsigned;
  };

  static double score_of(Metric metric, const Kept& a, const Kept& b);
  // From the most alike pair to the least.
  std::vector<double> ranked_scores(Metric metric) const;
  Lookalikes::Cause cause_of(double median_score) const;

  Rule rule_;
  lookalikes::BatchSample<Kept> sample_;
};

}  // namespace fetool::embedding
