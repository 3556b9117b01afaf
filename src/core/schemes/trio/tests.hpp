#pragma once

#include <optional>
#include <vector>

#include "core/schemes/trio/encoding.hpp"

// A rule for matching, as whole numbers.
namespace fetool::trio {

// Passes if v = first * p + second * q + offset is not negative. p is the inner product of probe
// and row. For an iris code q is that of their masks, and for a Euclidean distance the sum of their
// squared lengths.
struct Test {
  std::int64_t first;
  std::int64_t second;
  std::int64_t offset;
  std::uint32_t bits;  // Of a signed number that holds v for every well-formed probe.
  // The top bits, which the sign gate compares. Every v up to -2^(bits - compared_bits) fails, and
  // between that and 0 the result is random.
  std::uint32_t compared_bits;
};

constexpr std::uint32_t most_test_bits = 31;

// How far from a cosine or Euclidean threshold a score may be decided wrongly.
double tolerance_of(const Encoding& encoding, double threshold);

// One test, or for iris codes those of the distance and of the overlap, which one rotation must
// both pass. Nothing if the rule of `kind` cannot be told in these numbers.
std::optional<std::vector<Test>> tests_for(const SampleKind& kind);

}  // namespace fetool::trio
