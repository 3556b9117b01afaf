#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace fetool::test {

// Pearson's test of the byte at `shift` in each value, passing up to seven deviations.
inline bool byte_looks_uniform(std::span<const std::uint32_t> values, unsigned shift) {
  std::vector<double> counts(256);
  for (const std::uint32_t value : values) {
    ++counts[value >> shift & 0xff];
  }
  const double expected = static_cast<double>(values.size()) / 256;
  double statistic = 0;
  for (const double count : counts) {
    statistic += (count - expected) * (count - expected) / expected;
  }
  return statistic < 255 + 7 * std::sqrt(2 * 255.0);
}

}  // namespace fetool::test
