#pragma once

#include <string>
#include <vector>

#include "core/base/memory.hpp"
#include "core/format/json.hpp"
#include "core/functions/rounding.hpp"

// A table's columns differ in scale, and a model's weights make up for that. So each column has its
// own step, each row of weights has its own scale, and a scheme sees only whole units.
//
// Let a column have the largest value M in the sample, and so the range R < 10 M, and let S be the
// sum of |w| M. Rounding the values to R / 10^5 moves a result by at most 5 * 10^-5 S. The n
// weights share 105,000 n units, and a scale of three digits uses 99% of them. Each weight is then
// off by half a unit at most, which moves a result by under 4.9 * 10^-5 S.
namespace fetool::functions {

constexpr std::int64_t units_in_range = 100'000;
constexpr std::int64_t units_per_weight = 105'000;
constexpr std::size_t most_columns = 4096;

// The size of one unit of a result: digit * 10^exponent.
struct Scale {
  static constexpr int most_digit = 1000;
  static constexpr int most_exponent = 450;

  int digit = 1;
  int exponent = 0;

  // The least that is not below `size`, with a digit of 1, 2 or 5.
  static Scale covering(long double size);
  long double value() const;
  bool operator==(const Scale&) const = default;
};

// All of it is public.
struct TableLayout {
  std::vector<std::string> names;
  std::vector<double> ranges;  // On absolute values.
  // Columns that never vary, such as one of ones, in rising order. They are no secret to find.
  std::vector<std::uint32_t> constants;

  // The range for a column whose largest absolute value in a sample is `largest`.
  static double range_for(double largest);
  static const std::vector<std::string>& fields();
  static TableLayout from_json(const Json& params);
  Json to_json() const;
};

struct ScaledWeights {
  SecretBuffer<std::int64_t> units;
  Scale scale;
  RoundingError error;
};

// Weight i meets a value within ranges[i % ranges.size()]. The absolute units add up to at most
// units_per_weight times their number. `intercept` only sets the scale of a row that is all zeros.
ScaledWeights scale_weights(std::span<const double> weights, std::span<const double> ranges,
                            double intercept);

}  // namespace fetool::functions
