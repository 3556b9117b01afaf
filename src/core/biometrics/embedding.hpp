#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/memory.hpp"

// Face embeddings and other vectors of reals, in the clear. Errors about a vector are bad input
// that names no place, which the caller adds with at_place.
namespace fetool::embedding {

// Under `hamming` each value is a bit, as +1 or -1, and a score is the share of bits that differ.
enum class Metric { cosine, euclidean, hamming };

constexpr std::size_t most_length = 4096;

// When two embeddings are of one person.
struct Rule {
  Metric metric = Metric::cosine;
  double threshold = 0;

  bool is_cosine() const { return metric == Metric::cosine; }
  bool is_euclidean() const { return metric == Metric::euclidean; }
  bool is_hamming() const { return metric == Metric::hamming; }
};

std::string_view name_of(Metric metric);
// Bad input if there is none of that name.
Metric metric_called(std::string_view name);
// "cosine", "distance" or "share of differing bits"
std::string_view score_name(Metric metric);

// The Euclidean norm. A zero vector, a NaN or an infinity is an error.
double checked_norm(std::span<const double> values);
// So is a norm above the maximum.
void check_max_norm(std::span<const double> values, double max_norm);
SecretBuffer<double> normalised(std::span<const double> values);

// Of two vectors of one length.
double score(Metric metric, std::span<const double> a, std::span<const double> b);
// A similarity matches at or above the threshold, and a distance at or below it.
bool matches(Metric metric, double score, double threshold);
// The same rule in whole numbers, for codes of `length` bits.
std::int64_t most_differing_bits(double threshold, std::size_t length);

}  // namespace fetool::embedding
