#include "core/protocols/grote/settings.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/protocol/tuning.hpp"

namespace fetool::grote {

Parameters parameters_from_json(const Json& params) {
  refuse_unknown_fields(
      params, {"length", "threshold", "capacity", "pooling", "band_low", "band_high", "alpha",
               "diagonals", "grid", "degree", "primes", "special_primes", "message_seconds"});
  const auto count = [&](std::string_view name, std::int64_t least, std::int64_t most) {
    return static_cast<std::size_t>(integer_field(params, name, least, most));
  };
  const std::string pooling = text_field(params, "pooling");
  if (pooling != "exact" && pooling != "power") {
    throw bad_input("there is no pooling called {}", in_quotes(pooling));
  }
  Parameters parameters{
      {count("length", 1, most_length), real_field(params, "threshold", -1, 1),
       count("capacity", 1, most_capacity), pooling == "exact" ? Pooling::exact : Pooling::power},
      {count("degree", 1, 1 << 20), words_field(params, "primes"),
       words_field(params, "special_primes")},
      {real_field(params, "band_low", -1, 1), real_field(params, "band_high", -1, 1)},
      count("alpha", 0, 1024),
      count("diagonals", 1, most_length),
      count("grid", 1, most_capacity)};
  check_parameters(parameters);
  return parameters;
}

void retune(const Json& of_setup, Json& params) {
  const Parameters before = parameters_from_json(of_setup);
  const double threshold = params.at("threshold");
  require_resolvable(threshold, {before.threshold, -1, 1, 0.01},
                     [&](double other) { return at_threshold(before, other).has_value(); });
  const Parameters now = at_threshold(before, threshold).value_or(before);
  params.update({{"band_low", tidy_band_end(now.band.low)},
                 {"band_high", tidy_band_end(now.band.high)},
                 {"alpha", now.alpha}});
}

double tidy_band_end(double value) {
  return std::round(value * 1e9) / 1e9;
}

}  // namespace fetool::grote
