#include "cli/protocols/grote/settings.hpp"

#include <cmath>

#include "cli/functions/integer_task.hpp"
#include "cli/input/metric.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/ring_security.hpp"
#include "core/base/text.hpp"
#include "core/protocol/freshness.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/grote/scheme.hpp"

namespace fetool::grote {
namespace {

constexpr std::int64_t default_capacity = 4096;

Json task_to_json(const Parameters& parameters) {
  return {{"length", parameters.length},
          {"threshold", parameters.threshold},
          {"capacity", parameters.capacity},
          {"pooling", name_of(parameters.pooling)},
          {"band_low", tidy_band_end(parameters.band.low)},
          {"band_high", tidy_band_end(parameters.band.high)}};
}

}  // namespace

OptionSpecs setup_options() {
  return {{"length", "N", "features in an embedding, up to 4096"},
          {"threshold", "X", "the least cosine similarity that matches"},
          {"metric", "cosine", "there is no other"},
          {"capacity", "N", "the expected size of the gallery; not a limit (default: 4096)"},
          {"pooling", "exact|power", "exact is the default, and power is as in the paper"},
          lifetime_option};
}

std::string_view name_of(Pooling pooling) {
  return pooling == Pooling::exact ? "exact" : "power";
}

Parameters chosen_parameters(const Options& options) {
  options.require("length").require("threshold");
  if (input::chosen_metric(options) != embedding::Metric::cosine) {
    throw usage_error("grote compares by cosine similarity only")
        .with_hint("trio and monchi take --metric euclidean and hamming");
  }
  const Task task{
      static_cast<std::size_t>(*options.integer("length", 1, most_length)),
      *options.real("threshold", -1, 1),
      static_cast<std::size_t>(
          options.integer("capacity", 1, most_capacity).value_or(default_capacity)),
      options.choice("pooling", {"exact", "power"}) == "power" ? Pooling::power : Pooling::exact};
  return as_usage([&] { return derive_parameters(task); });
}

Json choose_params(const Options& options) {
  const Parameters parameters = chosen_parameters(options);
  Json params = task_to_json(parameters);
  params.update(
      {{"alpha", parameters.alpha},
       {"diagonals", parameters.diagonals},
       {"grid", parameters.grid},
       {"degree", parameters.ckks.degree},
       {"primes", parameters.ckks.chain},
       {"special_primes", parameters.ckks.special},
       {"message_seconds", options.integer(lifetime_option.name, 1, Lifetime::most_seconds)
                               .value_or(Lifetime::usual_seconds)}});
  return params;
}

Json sizes_of(const Parameters& parameters) {
  const std::size_t top = parameters.ckks.chain.size();
  const std::uint64_t polynomial = ckks::packed_size(parameters.ckks, top);
  std::uint64_t keys = 0;
  for (const auto& [name, limbs] : needed_keys(parameters)) {
    keys += divide_up(limbs, parameters.ckks.special.size()) *
            ckks::packed_size(parameters.ckks, limbs, true);
  }
  const std::uint64_t block =
      2 * parameters.diagonals * top * parameters.ckks.degree * sizeof(std::uint32_t);
  return {{"search_keys", keys},
          {"gallery", divide_up(parameters.capacity, Layout(parameters).block_size) * block},
          {"single_enrolment", parameters.diagonals * polynomial},
          {"probe", 2 * polynomial},
          {"indicators", divide_up(parameters.capacity, parameters.grid) * 2 *
                             ckks::packed_size(parameters.ckks, 1)}};
}

Description describe(const Setup& setup) {
  const Parameters parameters = parameters_from_json(setup.params);
  const double modulus_bits = parameters.ckks.modulus_bits();
  Description description{task_to_json(parameters), sizes_of(parameters)};
  if (parameters.pooling == Pooling::power) {
    description.facts["alpha"] = parameters.alpha;
  }
  description.facts.update({{"rows", parameters.rows()},
                            {"columns", parameters.columns()},
                            {"templates_per_block", Layout(parameters).block_size},
                            {"degree", parameters.ckks.degree},
                            {"levels", parameters.ckks.chain.size() - 1},
                            {"modulus_bits", std::round(10 * modulus_bits) / 10}});
  describe_ring_security(parameters.ckks.degree, modulus_bits, description);
  description.notes.push_back(fmt::format(
      "the band is {} to {}: a score inside it may be decided either way, or make the result "
      "ambiguous",
      tidy_band_end(parameters.band.low), tidy_band_end(parameters.band.high)));
  return description;
}

}  // namespace fetool::grote
