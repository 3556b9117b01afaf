#include "core/biometrics/embedding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"

namespace fetool::embedding {

std::string_view name_of(Metric metric) {
  constexpr std::array names{"cosine", "euclidean", "hamming"};
  return names.at(static_cast<std::size_t>(metric));
}

Metric metric_called(std::string_view name) {
  for (const Metric metric : {Metric::cosine, Metric::euclidean, Metric::hamming}) {
    if (name_of(metric) == name) {
      return metric;
    }
  }
  throw bad_input("there is no metric called {}", in_quotes(name));
}

std::string_view score_name(Metric metric) {
  constexpr std::array names{"cosine", "distance", "share of differing bits"};
  return names.at(static_cast<std::size_t>(metric));
}

double checked_norm(std::span<const double> values) {
  // Scaling by the largest value keeps the squares from overflowing or vanishing.
  double largest = 0;
  double poison = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
    poison += value * 0;
  }
  if (std::isnan(poison)) {
    throw bad_input("the vector has a NaN or an infinity");
  }
  if (largest == 0) {
    throw bad_input("the vector is all zeros")
        .with_hint("an encoder may give zeros for an image in which it found no face");
  }
  const double inverse = 1 / largest;
  double squares = 0;
  for (const double value : values) {
    squares += (value * inverse) * (value * inverse);
  }
  const double norm = largest * std::sqrt(squares);
  if (!std::isnormal(norm) || !std::isnormal(1 / norm)) {
    throw bad_input("the vector's norm is too large or too small to compute");
  }
  return norm;
}

void check_max_norm(std::span<const double> values, double max_norm) {
  if (const double norm = checked_norm(values); norm > max_norm) {
    throw bad_input("the vector's norm is {:.4g}, above the maximum of {:g}", norm, max_norm)
        .with_remedy(Remedy::raise_max_norm);
  }
}

SecretBuffer<double> normalised(std::span<const double> values) {
  const double inverse = 1 / checked_norm(values);
  SecretBuffer<double> unit(values.size());
  std::ranges::transform(values, unit.begin(), [&](double value) { return value * inverse; });
  return unit;
}

double score(Metric metric, std::span<const double> a, std::span<const double> b) {
  if (a.size() != b.size()) {
    throw bad_input("vectors of {} and {} values cannot be compared", a.size(), b.size());
  }
  if (metric == Metric::cosine) {
    const SecretBuffer<double> unit = normalised(a);
    return std::inner_product(unit.begin(), unit.end(), normalised(b).begin(), 0.0);
  }
  if (metric == Metric::hamming) {
    const auto bits = static_cast<double>(a.size());
    return (bits - std::inner_product(a.begin(), a.end(), b.begin(), 0.0)) / (2 * bits);
  }
  checked_norm(a);
  checked_norm(b);
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{},
                                      [](double x, double y) { return (x - y) * (x - y); }));
}

bool matches(Metric metric, double score, double threshold) {
  return metric == Metric::cosine ? score >= threshold : score <= threshold;
}

// The product may be rounded to either side of a whole number, as 0.29 * 100 is.
std::int64_t most_differing_bits(double threshold, std::size_t length) {
  const auto bits = static_cast<double>(length);
  const double nearest = std::round(threshold * bits);
  return static_cast<std::int64_t>(nearest) - (nearest / bits <= threshold ? 0 : 1);
}

}  // namespace fetool::embedding
