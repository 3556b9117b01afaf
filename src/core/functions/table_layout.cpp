#include "core/functions/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::functions {
namespace {

// A column with a long tail often passes twice the largest value of a sample.
constexpr long double room_to_spare = 4;
constexpr double least_range = 1e-100;
constexpr double most_range = 1e100;
// Every file's header holds the layout.
constexpr std::size_t most_layout_bytes = std::size_t{512} << 10;

}  // namespace

Scale Scale::covering(long double size) {
  // So that a double just above 0.2 counts as the 0.2 that it stands for.
  const long double least = size * (1 - 0x1p-50L);
  for (auto exponent = static_cast<int>(std::floor(std::log10(least)));; ++exponent) {
    for (const int digit : {1, 2, 5}) {
      if (const Scale scale{digit, exponent}; scale.value() >= least) {
        return scale;
      }
    }
  }
}

long double Scale::value() const {
  return digit * std::pow(10.0L, exponent);
}

double TableLayout::range_for(double largest) {
  const Scale range = Scale::covering(room_to_spare * (largest == 0 ? 1 : largest));
  return parse_real(fmt::format("{}e{}", range.digit, range.exponent)).value_or(0);
}

const std::vector<std::string>& TableLayout::fields() {
  static const std::vector<std::string> names{"columns", "ranges", "constants"};
  return names;
}

TableLayout TableLayout::from_json(const Json& params) {
  const Json& names = any_field(params, "columns");
  const Json& ranges = any_field(params, "ranges");
  if (!names.is_array() || !ranges.is_array() || names.empty() || names.size() != ranges.size()) {
    throw bad_input("the fields 'columns' and 'ranges' must be lists of one length");
  }
  if (names.size() > most_columns || json_line(names).size() > most_layout_bytes) {
    throw bad_input("a table may have {} columns, and 512 KiB of names", most_columns);
  }
  TableLayout table;
  std::set<std::string> seen;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string& name =
        table.names.emplace_back(names[column].is_string() ? names[column].get<std::string>() : "");
    if (name.empty() || !is_printable(name)) {
      throw bad_input("the name of column {} must be printable UTF-8 text, not {}", column + 1,
                      in_quotes(name));
    }
    if (!seen.insert(name).second) {
      throw bad_input("two columns are called {}", in_quotes(name));
    }
    const double range =
        table.ranges.emplace_back(ranges[column].is_number() ? ranges[column].get<double>() : 0);
    if (range < least_range || range > most_range) {
      throw bad_input("the range of {} must be from {} to {}", in_quotes(name), least_range,
                      most_range);
    }
  }
  if (params.contains("constants")) {
    const auto& known = table.constants = words_field(params, "constants");
    if (known.empty() || known.size() >= names.size() || known.back() >= names.size() ||
        std::ranges::adjacent_find(known, std::greater_equal()) != known.end()) {
      throw bad_input("the field 'constants' must list some of the columns, in rising order");
    }
  }
  return table;
}

Json TableLayout::to_json() const {
  Json params{{"columns", names}, {"ranges", ranges}};
  if (!constants.empty()) {
    params["constants"] = constants;
  }
  return params;
}

ScaledWeights scale_weights(std::span<const double> weights, std::span<const double> ranges,
                            double intercept) {
  // What weight i adds to a result for each unit of its value.
  const auto per_unit = [&](std::size_t i) {
    return static_cast<long double>(weights[i]) * ranges[i % ranges.size()] / units_in_range;
  };
  long double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    total += std::abs(per_unit(i));
  }
  if (total * units_in_range + std::abs(intercept) > 1e300L) {
    throw bad_input("with these weights a result could pass 10^300");
  }
  const auto round_to = [&](Scale scale) {
    ScaledWeights row{{}, scale, {}};
    const long double unit = scale.value();
    long double moved = 0;
    long double kept = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const long double units = std::rint(per_unit(i) / unit);
      row.units.push_back(static_cast<std::int64_t>(units));
      moved += std::abs(units * unit - per_unit(i));
      kept += std::abs(units * unit);
    }
    // The intercept is rounded to the scale too.
    row.error = {static_cast<double>(moved * units_in_range + (intercept == 0 ? 0 : unit / 2)),
                 static_cast<double>(kept / 2)};
    return row;
  };
  if (total == 0) {
    return round_to(Scale::covering(intercept == 0 ? 1 : std::abs(intercept) * 1e-15L));
  }
  // Rounding adds under one unit to each weight.
  const long double finest = total / (weights.size() * (units_per_weight - 1.0L));
  // A scale of one digit keeps short decimals exact, and is taken if it does no worse than the
  // bound.
  if (ScaledWeights row = round_to(Scale::covering(finest));
      row.error.from_weights <= weights.size() * finest * units_in_range / 2) {
    return row;
  }
  const int exponent = static_cast<int>(std::floor(std::log10(finest))) - 2;
  return round_to({static_cast<int>(std::ceil(finest / Scale{1, exponent}.value())), exponent});
}

}  // namespace fetool::functions
