#include "core/random/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/isa.hpp"

namespace fetool::random {
namespace {

using Samples = std::vector<std::int64_t>;

Samples draw(double sigma, std::size_t count) {
  Samples samples(count);
  Stream stream(test::seed_from(4), 0, static_cast<std::uint64_t>(sigma) % 1000003);
  Gaussian(sigma).sample(stream, samples);
  return samples;
}

// P(z <= point), by summation where the width is small and by the error function elsewhere.
double cumulative(double sigma, std::int64_t point) {
  if (sigma > 10000) {
    return std::erfc(-(static_cast<double>(point) + 0.5) / (sigma * std::numbers::sqrt2)) / 2;
  }
  double sum = 0;
  for (auto z = static_cast<std::int64_t>(-12 * sigma); z <= point; ++z) {
    sum += std::exp(-static_cast<double>(z * z) / (2 * sigma * sigma));
  }
  return sum / (sigma * std::sqrt(2 * std::numbers::pi));
}

// The ends of the range, both sides of each change of stride, and every preset's widths.
class GaussianWidth : public ::testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Each, GaussianWidth,
                         ::testing::Values(3, 3.2, 5.999, 33, 225.14, 226, 2049, 12287, 12288,
                                           59473921, 118947840, 258376412.19, 516752822.39,
                                           5371330561, 10742661120, 0x1p48));

TEST_P(GaussianWidth, HasTheRightWidthAndShape) {
  const double sigma = GetParam();
  const Samples samples = draw(sigma, 1 << 19);
  const auto count = static_cast<double>(samples.size());
  std::array<double, 5> moments{};
  for (const std::int64_t sample : samples) {
    double power = 1;
    for (double& moment : moments) {
      moment += power / count;
      power *= static_cast<double>(sample) / sigma;
    }
  }
  // Five standard errors each.
  EXPECT_NEAR(moments[1], 0, 5 * std::sqrt(1 / count));
  EXPECT_NEAR(moments[2], 1, 5 * std::sqrt(2 / count));
  EXPECT_NEAR(moments[3], 0, 5 * std::sqrt(15 / count));
  EXPECT_NEAR(moments[4], 3, 5 * std::sqrt(96 / count));

  double below = 0;
  for (int fifth = -20; fifth <= 20; ++fifth) {
    const std::int64_t low = fifth == -20 ? INT64_MIN : std::llround((fifth - 1) * sigma / 5);
    const std::int64_t high = std::llround(fifth * sigma / 5);
    const double expected = count * (cumulative(sigma, high) - below);
    const auto seen = std::ranges::count_if(samples, [&](auto z) { return z > low && z <= high; });
    EXPECT_NEAR(static_cast<double>(seen), expected, 5 * std::sqrt(expected)) << fifth;
    below = cumulative(sigma, high);
  }
}

// A wide sampler built by scaling a narrow one would fail this.
TEST_P(GaussianWidth, FillsItsLowBits) {
  const Samples samples = draw(GetParam(), 1 << 14);
  for (int bit = 0; std::ldexp(1, bit + 1) < GetParam(); ++bit) {
    const auto ones = std::ranges::count_if(samples, [&](auto z) { return (z >> bit & 1) != 0; });
    EXPECT_NEAR(static_cast<double>(ones), 8192, 320) << bit;
  }
}

TEST_P(GaussianWidth, GivesTheSameBitsOnEveryInstructionSet) {
  const Samples expected = draw(GetParam(), 20001);
  test::for_each_isa([&] { EXPECT_EQ(draw(GetParam(), 20001), expected); });
}

TEST_P(GaussianWidth, HasTheTableThatLongDoublesGive) {
  const Gaussian gaussian(GetParam());
  const kernels::GaussianTable& table = gaussian.table();
  const long double width = GetParam() * table.inverse_stride;
  const auto tail_from = [&](std::size_t first) {
    long double sum = 0;
    for (std::size_t x = 60; x-- > first;) {
      sum += std::exp(-static_cast<long double>(x * x) / (2 * width * width));
    }
    return sum;
  };
  for (std::size_t i = 0; i < table.threshold_count; ++i) {
    const long double expected = std::ldexp(tail_from(i + 1) / tail_from(0), 63);
    EXPECT_LE(std::abs(static_cast<long double>(INT64_MAX - table.thresholds[i]) - expected), 3);
  }
  EXPECT_GT(static_cast<double>(gaussian.largest_sample()), 8.5 * GetParam());
  EXPECT_LT(static_cast<double>(gaussian.largest_sample()), 10 * GetParam());
}

// Hands the kernel trials with chosen x, y and b, and coins just either side of the exact chance.
TEST_P(GaussianWidth, KeepsATrialWithTheStatedPrecision) {
  const kernels::GaussianTable table = Gaussian(GetParam()).table();
  const std::uint64_t stride = std::uint64_t{1} << table.stride_bits;
  std::array<std::uint64_t, 3 * kernels::gaussian_trials> words{};
  Samples expected;
  for (std::size_t trial = 0; trial < kernels::gaussian_trials; ++trial) {
    const std::uint64_t x = trial / 2 % (table.threshold_count + 1);
    const std::uint64_t y = (trial / 2 + 1) * 0x9e3779b97f4a7c15 >> 11 & (stride - 1);
    const std::uint64_t b = y == 0 ? 1 : trial / 4 % 2;
    const auto t = static_cast<long double>(y + b);
    const long double sigma = GetParam();
    const long double chance =
        std::exp(-t * (t + 2 * static_cast<long double>(stride * x)) / (2 * sigma * sigma));
    const bool keep = trial % 2 == 0;
    const auto coin = static_cast<std::uint64_t>(std::ldexp(chance, 52) + (keep ? -7 : 8));
    words[trial] = (x == 0 ? 0 : static_cast<std::uint64_t>(table.thresholds[x - 1]) + 1) << 1 | b;
    words[kernels::gaussian_trials + trial] = coin << 12 | (y & 0xfff);
    words[2 * kernels::gaussian_trials + trial] = y;
    if (keep) {
      expected.push_back((b == 1 ? 1 : -1) * static_cast<std::int64_t>(stride * x + y + b));
    }
  }
  test::for_each_isa([&] {
    Samples kept(kernels::gaussian_trials);
    kept.resize(kernels::active().gaussian(kept.data(), bytes_of(words).data(), table));
    EXPECT_EQ(kept, expected);
  });
}

}  // namespace
}  // namespace fetool::random
