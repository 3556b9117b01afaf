#pragma once

#include <span>
#include <string_view>

#include "core/base/memory.hpp"

// Face embeddings and other vectors of reals, in the clear. Errors about a vector are bad input
// that names no place, which the caller adds with at_place.
namespace fetool::embedding {

enum class Metric { cosine, euclidean };

// When two embeddings are of one person.
struct Rule {
  Metric metric = Metric::cosine;
  double threshold = 0;

  bool is_cosine() const { return metric == Metric::cosine; }
};

std::string_view name_of(Metric metric);

// The Euclidean norm. A zero vector, a NaN or an infinity is an error.
double checked_norm(std::span<const double> values);
// So is a norm above the maximum.
void check_max_norm(std::span<const double> values, double max_norm);
SecretBuffer<double> normalised(std::span<const double> values);

// The cosine similarity or the Euclidean distance of two vectors of one length.
double score(Metric metric, std::span<const double> a, std::span<const double> b);
// A similarity matches at or above the threshold, and a distance at or below it.
bool matches(Metric metric, double score, double threshold);

}  // namespace fetool::embedding
