#include "core/protocols/grote/settings.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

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

}  // namespace fetool::grote
