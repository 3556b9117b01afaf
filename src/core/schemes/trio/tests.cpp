#include "core/schemes/trio/tests.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::trio {
namespace {

// The test for a v from `least` to `most`, whose result may be random just `blur` below 0.
Test sized_test(Test test, std::int64_t least, std::int64_t most, std::int64_t blur) {
  const auto width = [](std::int64_t value) {
    return static_cast<std::uint32_t>(
        std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0))));
  };
  const std::uint32_t dropped = width(blur / 2);
  test.bits = std::max({width(-least - 1) + 1, width(most + (1 << dropped) - 1) + 1,
                        fss::SignGate::least_bits + dropped});
  test.compared_bits = test.bits - dropped;
  return test;
}

struct Fraction {
  std::int64_t above;
  std::int64_t below;
};

// The least fraction that is not below the threshold, of those that `bits` bits can make. It
// decides as iris::is_match does, which divides in floating point.
Fraction least_failing_distance(double threshold, std::int64_t bits) {
  Fraction least{1, 1};
  for (std::int64_t below = 1; below <= bits; ++below) {
    const auto real_below = static_cast<double>(below);
    auto above = static_cast<std::int64_t>(threshold * real_below) - 1;
    while (static_cast<double>(above) / real_below < threshold) {
      ++above;
    }
    if (above * least.below < least.above * below) {
      least = {above, below};
    }
  }
  return least;
}

// With an overlap q, of which d bits differ, p = q - 2d. So d / q < a / b just if
// (b / 2) p + (a - b / 2) q - 1 >= 0.
std::vector<Test> eye_tests(const iris::Rule& rule) {
  const auto bits = static_cast<std::int64_t>(rule.shape.bits());
  const Fraction limit = least_failing_distance(rule.threshold, bits);
  const std::int64_t a = limit.above << limit.below % 2;
  const std::int64_t b = limit.below << limit.below % 2;
  const auto needed = static_cast<std::int64_t>(rule.min_bits) + 1;
  return {sized_test({b / 2, a - b / 2, -1}, (a - b) * bits - 1, a * bits - 1, 0),
          sized_test({0, 1, -needed}, -needed, bits - needed, 0)};
}

// Codes that differ in d of their l bits have p = l - 2d.
Test hamming_test(const SampleKind& kind) {
  const auto length = static_cast<std::int64_t>(kind.length);
  const std::int64_t offset =
      2 * embedding::most_differing_bits(kind.rule.threshold, kind.length) - length;
  return sized_test({1, 0, offset}, offset - length, offset + length, 0);
}

// In a test's units, the random zone is a quarter of a step wide.
constexpr std::int64_t cosine_blur = 1024;
constexpr std::int64_t distance_blur_divisor = 1024;

}  // namespace

// biometrics/quantiser.cpp shows that dither passes 5.12 steps with a chance of 2^-36. It also
// lengthens a squared distance, by at most a half for each feature on average.
double tolerance_of(const Encoding& encoding, double threshold) {
  const double steps = threshold * encoding.scale();
  const double lengthening = static_cast<double>(encoding.kind().length) / (4 * steps);
  const double blur = encoding.kind().rule.is_cosine()
                          ? cosine_blur / encoding.scale()
                          : steps / (2 * distance_blur_divisor) + lengthening;
  return (5.12 + blur) / encoding.scale();
}

std::optional<std::vector<Test>> tests_for(const SampleKind& kind) {
  if (kind.is_iris()) {
    if (kind.eye.threshold <= 0 || kind.eye.min_bits >= kind.eye.shape.bits() ||
        kind.eye.full_bits != 0) {
      return std::nullopt;
    }
    std::vector<Test> tests = eye_tests(kind.eye);
    return tests.front().bits <= most_test_bits ? std::optional(std::move(tests)) : std::nullopt;
  }
  if (kind.rule.is_hamming()) {
    return std::vector{hamming_test(kind)};
  }
  const Encoding encoding(kind);
  const double threshold = kind.rule.threshold;
  const double tolerance = tolerance_of(encoding, threshold);
  const double steps = threshold * encoding.scale();
  constexpr std::int64_t most = most_squares;
  if (kind.rule.is_cosine()) {
    // A probe may be short, and so the zero vector must match nobody. An embedding matches itself.
    if (threshold < tolerance || threshold > 1 - tolerance) {
      return std::nullopt;
    }
    const auto offset = static_cast<std::int64_t>(std::floor(-steps * encoding.scale()));
    return std::vector{sized_test({1, 0, offset}, offset - most, offset + most, cosine_blur)};
  }
  constexpr double coarsest = 0.05;
  if (tolerance > coarsest * threshold || threshold > 2 * kind.max_norm) {
    return std::nullopt;
  }
  const auto offset = static_cast<std::int64_t>(steps * steps);
  return std::vector{
      sized_test({2, -1, offset}, offset - 4 * most, offset, offset / distance_blur_divisor)};
}

}  // namespace fetool::trio
