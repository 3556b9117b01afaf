#include "core/biometrics/sample.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"

namespace fetool {
namespace {

using Matches = std::function<bool(std::size_t earlier)>;

// `later(row)` prepares that row for its comparisons.
std::optional<std::pair<std::size_t, std::size_t>> first_matching_pair(
    std::span<const std::string> ids, const std::function<Matches(std::size_t)>& later) {
  constexpr std::size_t rows_in_a_task = 64;
  Progress progress("comparing the batch", ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row, progress.advance()) {
    const Matches matches = later(row);
    Bytes hits(row, 0);
    parallel_for(divide_up(row, rows_in_a_task), [&](std::size_t task, std::size_t /*worker*/) {
      for (std::size_t other = task * rows_in_a_task;
           other < std::min(row, (task + 1) * rows_in_a_task); ++other) {
        hits[other] = static_cast<std::uint8_t>(ids[other] != ids[row] && matches(other));
      }
    });
    if (const auto hit = std::ranges::find(hits, 1); hit != hits.end()) {
      return std::pair(hit - hits.begin(), row);
    }
  }
  return std::nullopt;
}

double squared_gap(std::span<const float> a, std::span<const float> b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += (a[i] - b[i]) * (a[i] - b[i]);
  }
  return sum;
}

// The greatest squared distance at which two vectors match; for cosine, two unit vectors.
double widest_gap(const SampleKind& kind) {
  const double threshold = kind.rule.threshold;
  if (kind.rule.is_hamming()) {
    return 4 * static_cast<double>(embedding::most_differing_bits(threshold, kind.length));
  }
  return kind.rule.is_cosine() ? 2 - 2 * threshold : threshold * threshold;
}

}  // namespace

RowsByPerson::RowsByPerson(std::span<const std::string> ids) : next_(ids.size(), 0) {
  std::unordered_map<std::string_view, std::size_t> last;
  last.reserve(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (const auto [known, is_new] = last.emplace(ids[row], row); is_new) {
      first_.push_back(row);
    } else {
      next_[std::exchange(known->second, row)] = row;
    }
  }
}

std::vector<std::size_t> RowsByPerson::rows_of(std::size_t person) const {
  std::vector<std::size_t> rows{first_[person]};
  while (next_[rows.back()] != 0) {
    rows.push_back(next_[rows.back()]);
  }
  return rows;
}

namespace embedding {

Rule same_person_rule(const Rule& rule) {
  if (rule.is_cosine()) {
    return {rule.metric, std::min(rule.threshold, rule.threshold / 2)};
  }
  // Between unit vectors, going from a cosine of 0.6 to 0.3 lengthens the distance by a third.
  return {rule.metric, rule.is_euclidean() ? rule.threshold * 4 / 3
                                           : std::max(rule.threshold, (rule.threshold + 0.5) / 2)};
}

void Mean::add(std::span<const double> values) {
  double weight = metric_ == Metric::cosine ? 1 / checked_norm(values) : 1;
  weight *= metric_ == Metric::hamming && count_ == 0 ? 1.5 : 1;
  sum_.resize(values.size(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum_[i] += weight * values[i];
  }
  ++count_;
}

SecretBuffer<double> Mean::value() const {
  SecretBuffer<double> mean(sum_.size());
  const double share = 1 / static_cast<double>(count_);
  std::ranges::transform(sum_, mean.begin(), [&](double sum) {
    return metric_ == Metric::hamming ? std::copysign(1.0, sum) : sum * share;
  });
  return mean;
}

}  // namespace embedding

// Half way to the 0.45 at which strangers' eyes lie, at the best of many shifts.
iris::Rule iris::same_eye_rule(Rule rule) {
  rule.threshold = std::max(rule.threshold, (rule.threshold + 0.45) / 2);
  return rule;
}

Sample combine(const SampleKind& kind, std::span<const Sample> captures) {
  const Sample& first = captures.front();
  const auto require = [&](const Sample& capture, bool is_same) {
    if (!is_same || capture.encoder != first.encoder) {
      throw bad_input("{}: is plainly not of the same {} as {}, so they cannot be one probe",
                      capture.place, kind.is_iris() ? "eye and encoder" : "person", first.place);
    }
  };
  if (captures.size() == 1) {
    return first;
  }
  Sample combined{.encoder = first.encoder, .place = first.place};
  if (kind.is_iris()) {
    const iris::Rule lenient = iris::same_eye_rule(kind.eye);
    std::vector<iris::Template> eyes{first.eye};
    for (const Sample& capture : captures.subspan(1)) {
      require(capture, iris::Rotations(capture.eye, lenient).matches(iris::PackedEye(first.eye)));
      eyes.push_back(capture.eye);
    }
    combined.eye = iris::fuse(eyes, kind.eye);
    return combined;
  }
  const auto [metric, line] = embedding::same_person_rule(kind.rule);
  embedding::Mean mean(metric);
  for (const Sample& capture : captures) {
    require(capture, embedding::matches(
                         metric, embedding::score(metric, first.values, capture.values), line));
    mean.add(capture.values);
  }
  combined.values = mean.value();
  return combined;
}

std::optional<std::pair<std::size_t, std::size_t>> find_double(
    const SampleKind& kind, std::span<const std::string> ids,
    const std::function<const Sample&()>& next) {
  if (kind.is_iris()) {
    std::vector<iris::PackedEye> seen;
    return first_matching_pair(ids, [&](std::size_t /*row*/) -> Matches {
      const iris::Rotations eye(next().eye, kind.eye);
      seen.push_back(eye.upright());
      return [&seen, eye](std::size_t earlier) { return eye.matches(seen[earlier]); };
    });
  }
  std::vector<SecretBuffer<float>> seen;
  return first_matching_pair(ids, [&](std::size_t row) -> Matches {
    const SecretBuffer<double>& values = next().values;
    const double factor = kind.rule.is_cosine() ? 1 / embedding::checked_norm(values) : 1;
    std::ranges::transform(values, seen.emplace_back(values.size()).begin(),
                           [&](double value) { return static_cast<float>(value * factor); });
    return [&seen, row, widest = widest_gap(kind)](std::size_t earlier) {
      return squared_gap(seen[earlier], seen[row]) <= widest;
    };
  });
}

}  // namespace fetool
