#include "cli/functions/sum/settings.hpp"

#include "cli/functions/clients.hpp"
#include "core/functions/stateful_key.hpp"

namespace fetool::sum {
namespace {

constexpr std::int64_t most_summed_clients = 1'000'000;
constexpr std::int64_t longest_sum = std::int64_t{1} << 32;
// The sum of one client is its vector.
constexpr std::int64_t fewest_clients = 2;

}  // namespace

const OptionSpecs& setup_options() {
  static const OptionSpecs specs = [] {
    OptionSpecs all{
        clients_option,
        {"min-clients", "N", "the fewest clients that a key may add up (default: more than half)"}};
    std::ranges::copy_if(IntegerTask::options(), std::back_inserter(all),
                         [](const OptionSpec& spec) { return !spec.name.ends_with("-y"); });
    return all;
  }();
  return specs;
}

Settings settings_from_json(const Json& params) {
  refuse_unknown_fields(params, {"clients", "min_clients", "length", "bound_x", "precision"});
  const std::int64_t clients =
      integer_field(params, "clients", fewest_clients, most_summed_clients);
  const input::IntegerRange x = range_of_values(params);
  const std::int64_t bound = bound_in_units(x, "x");
  if (bound > INT64_MAX / clients) {
    throw bad_input("the sum of {} clients could reach 2^63 steps", clients)
        .with_hint("use a smaller --bound-x or a coarser --precision");
  }
  return {{static_cast<std::size_t>(clients),
           static_cast<std::size_t>(integer_field(params, "length", 1, longest_sum)), bound},
          static_cast<std::size_t>(integer_field(params, "min_clients", fewest_clients, clients)),
          x};
}

Json choose_params(const Options& options) {
  const std::int64_t clients =
      *options.require("clients").integer("clients", fewest_clients, most_summed_clients);
  Json params{{"clients", clients},
              {"min_clients",
               options.integer("min-clients", fewest_clients, clients).value_or(clients / 2 + 1)},
              {"length", *options.require("length").integer("length", 1, longest_sum)},
              {"bound_x", decimal_to_json(*options.require("bound-x").text("bound-x"))}};
  if (const auto step = options.text("precision")) {
    params["precision"] = *step;
  }
  const Settings settings = as_usage([&] { return settings_from_json(params); });
  if (settings.x.precision.rounds()) {
    params["precision"] = settings.x.precision.text();
  }
  return params;
}

Description describe(const Setup& setup) {
  const Parameters p = settings_from_json(setup.params).parameters;
  Description description{setup.params};
  description.facts.update(
      {{"bytes_a_value", p.word_size()}, {"security_bits", 256}, {"quantum_security_bits", 128}});
  const ChunkRun full{p.size_of(0), p.blocks() - 1};
  const ChunkRun last{p.size_of(p.blocks() - 1)};
  const Json round{{"label", "2026-Q4"}};
  Json own_round = client_details(0);
  own_round.update(round);
  const auto seed_file = [&](const char* kind, const Json& details) {
    return predict_file_size({kind, setup, functions::with_blank_mark(details)}, {{sizeof(Seed)}});
  };
  description.sizes = {{"client_key", seed_file("client-key", client_details(0))},
                       {"master_key", seed_file("master-key", Json::object())},
                       {"function_key", predict_file_size({"function-key", setup, round},
                                                          {{divide_up(p.clients, 8)}, full, last})},
                       {"ciphertext_of_one_vector",
                        predict_file_size({"ciphertext", setup, own_round}, {full, last})}};
  description.notes.emplace_back(
      "give each client its own key, and keep master.key from whoever sees the ciphertexts: it "
      "opens each one of them");
  return description;
}

}  // namespace fetool::sum
