#include "core/biometrics/embedding_batch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fetool::embedding {

void Batch::offer(const std::function<std::span<const double>()>& fetch) {
  sample_.offer([&] {
    const std::span<const double> values = fetch();
    Kept kept{SecretBuffer<float>(values.size()), checked_norm(values), true};
    const double inverse = 1 / kept.norm;
    for (std::size_t i = 0; i < values.size(); ++i) {
      kept.unit[i] = static_cast<float>(values[i] * inverse);
      kept.is_unsigned &= std::abs(std::trunc(values[i])) == values[i];
    }
    return kept;
  });
}

// From the gap g between the unit vectors, which stays precise as they meet: the cosine is
// 1 - g^2 / 2, and the squared distance (|a| - |b|)^2 + |a| |b| g^2. Of binary codes, g^2 / 4
// of the bits differ.
double Batch::score_of(Metric metric, const Kept& a, const Kept& b) {
  const double gap =
      std::transform_reduce(a.unit.begin(), a.unit.end(), b.unit.begin(), 0.0F, std::plus{},
                            [](float x, float y) { return (x - y) * (x - y); });
  if (metric == Metric::hamming) {
    return gap / 4;
  }
  return metric == Metric::cosine
             ? 1 - gap / 2
             : std::sqrt((a.norm - b.norm) * (a.norm - b.norm) + a.norm * b.norm * gap);
}

std::vector<double> Batch::ranked_scores(Metric metric) const {
  std::vector<double> scores;
  sample_.for_each_pair(
      [&](const Kept& a, const Kept& b) { scores.push_back(score_of(metric, a, b)); });
  std::ranges::sort(scores);
  if (metric == Metric::cosine) {
    std::ranges::reverse(scores);
  }
  return scores;
}

Lookalikes::Cause Batch::cause_of(double median_score) const {
  using enum Lookalikes::Cause;
  const double threshold = rule_.threshold;
  // Another reading of the threshold suits the batch if few pairs match under it, and it is not so
  // strict, beside the strangers' distance, that nobody would match either.
  const auto suits = [&](const Rule& other) {
    const auto distance = [&](double score) { return other.is_cosine() ? 1 - score : score; };
    const std::vector<double> scores = ranked_scores(other.metric);
    return distance(scores[scores.size() / 5]) > distance(other.threshold) &&
           distance(scores[scores.size() / 2]) < 4 * distance(other.threshold);
  };
  if (rule_.is_cosine() ? median_score > 1 - 1e-6 : median_score < threshold * 1e-6) {
    return copies;
  }
  if (!rule_.is_cosine()) {
    return rule_.is_euclidean() && suits({Metric::euclidean, std::sqrt(threshold)})
               ? squared_distance
               : lenient_threshold;
  }
  if (std::ranges::all_of(sample_.kept(), &Kept::is_unsigned)) {
    return unsigned_values;
  }
  const bool unit_length = std::ranges::all_of(
      sample_.kept(), [](const Kept& kept) { return std::abs(kept.norm - 1) < 0.01; });
  if (!unit_length && suits({Metric::euclidean, threshold})) {
    return euclidean_threshold;
  }
  return suits({Metric::cosine, 1 - threshold}) ? cosine_distance : lenient_threshold;
}

std::optional<Lookalikes> Batch::find_lookalikes() const {
  const lookalikes::PairCount count = sample_.count([&](const Kept& a, const Kept& b) {
    return matches(rule_.metric, score_of(rule_.metric, a, b), rule_.threshold);
  });
  if (!count.is_too_alike()) {
    return std::nullopt;
  }
  const std::vector<double> scores = ranked_scores(rule_.metric);
  const double median = scores[scores.size() / 2];
  return Lookalikes{count, cause_of(median), median, scores[scores.size() / 20]};
}

}  // namespace fetool::embedding
