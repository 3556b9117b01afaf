#include "cli/commands/bench.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "cli/protocols/grote/settings.hpp"
#include "cli/protocols/grote/workflow.hpp"
#include "core/biometrics/embedding.hpp"
#include "core/random/gaussian.hpp"
#include "core/random/system.hpp"
#include "core/schemes/grote/decision.hpp"
#include "core/schemes/grote/search.hpp"

namespace fetool::grote {
namespace {

// Random unit vectors. The last is the probe, and the others are turned to lie below the band.
std::vector<double> random_gallery(const Parameters& parameters) {
  const random::Gaussian gaussian(1e6);
  const Seed seed = random::fresh_seed();
  std::vector<double> all(parameters.capacity * parameters.length);
  std::vector<std::int64_t> draws(parameters.length);
  const std::span<const double> probe = std::span(all).last(parameters.length);
  for (std::size_t row = parameters.capacity; row-- > 0;) {
    random::Stream stream(seed, 0, row);
    gaussian.sample(stream, draws);
    const auto unit = embedding::normalised(std::vector<double>(draws.begin(), draws.end()));
    const double score = std::inner_product(unit.begin(), unit.end(), probe.begin(), 0.0);
    for (std::size_t i = 0; i < parameters.length; ++i) {
      const double turned = parameters.band.low < 0 ? -probe[i] : -unit[i];
      all[row * parameters.length + i] =
          row + 1 < parameters.capacity && score > parameters.band.low ? turned : unit[i];
    }
  }
  return all;
}

// Adds the time since its last lap to a named part of the current run.
class Stopwatch {
 public:
  void start_run() {
    ++runs_;
    last_ = Clock::now();
  }
  void lap(std::string_view part) {
    auto found = std::ranges::find(parts, part, &Part::name);
    if (found == parts.end()) {
      found = parts.insert(found, {part});
    }
    found->seconds.resize(runs_);
    const auto previous = std::exchange(last_, Clock::now());
    found->seconds.back() += std::chrono::duration<double>(last_ - previous).count();
  }

  struct Part {
    std::string_view name;
    std::vector<double> seconds;
  };
  std::vector<Part> parts;

 private:
  using Clock = std::chrono::steady_clock;
  std::size_t runs_ = 0;
  Clock::time_point last_;
};

std::string_view stage_name(Stage stage) {
  switch (stage) {
    case Stage::similarity:
      return "similarity";
    case Stage::merge:
      return "score merge";
    case Stage::comparison:
      return "comparison";
    default:
      return "group testing";
  }
}

void bench_pooling(const Parameters& parameters, Bench& bench) {
  const Scheme scheme(parameters);
  const Json sizes = sizes_of(parameters);
  const auto named = [&](std::string_view what) {
    return fmt::format("{}: {}", name_of(parameters.pooling), what);
  };
  const ckks::SecretKey key(scheme.context, random::fresh_seed());
  const ckks::Sample public_key = ckks::make_public_key(scheme.context, key, random::fresh_seed());
  const ckks::SwitchingKeys keys = make_search_keys(scheme, key, random::fresh_seed());
  const Searcher searcher(scheme, keys);

  const std::vector<double> templates = random_gallery(parameters);
  const std::size_t size = scheme.layout.block_size;
  std::vector<ckks::Polynomial> words(divide_up(parameters.capacity, size));
  std::vector<Block> blocks;
  for (std::size_t first = 0; first < parameters.capacity; first += size) {
    const std::size_t count = std::min(size, parameters.capacity - first);
    const auto own =
        std::span(templates).subspan(first * parameters.length, count * parameters.length);
    ckks::Polynomial& block = words[first / size];
    block.assign(scheme.block_words(), 0);
    add_to_block(scheme, block, encrypt_templates(scheme, key, 0, own, random::fresh_seed()));
    blocks.push_back({block, std::vector<bool>(count, true)});
  }

  const Decision expected{Outcome::match, parameters.capacity - 1};
  Stopwatch watch;
  const auto whole_search = [&] {
    const ckks::Ciphertext probe = encrypt_probe(
        scheme, public_key, std::span(templates).last(parameters.length), random::fresh_seed());
    watch.lap("encrypt probe");
    const Searcher::Probe prepared = searcher.prepare(probe);
    Decision decision;
    for (std::size_t first = 0; first < blocks.size(); first += parameters.grid / size) {
      const ckks::Ciphertext indicators = searcher.search(
          prepared,
          std::span(blocks).subspan(first, std::min(parameters.grid / size, blocks.size() - first)),
          [&](Stage stage, const Sheets& /*made*/) { watch.lap(stage_name(stage)); });
      decision = combine(decision, decide(scheme, key, indicators, first * size / parameters.grid));
      watch.lap("argmax and validation");
    }
    Bench::require_correct(decision == expected, named("the search"));
  };
  bench.time(
      named("whole search"), sizes.at("indicators"), [&] { watch.start_run(); }, whole_search);
  for (const auto& [part, seconds] : watch.parts) {
    bench.record(named(part), part == "encrypt probe" ? sizes.at("probe").get<std::uint64_t>() : 0,
                 seconds);
  }
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  Options chosen = options;
  for (const auto& [name, value] :
       {std::pair{"length", "128"}, {"threshold", "0.6"}, {"capacity", "16384"}}) {
    chosen.set(name, options.text(name).value_or(value));
  }
  std::vector<Parameters> choices;
  for (const char* pooling : {"exact", "power"}) {
    chosen.set("pooling", pooling);
    if (options.choice("pooling", {"exact", "power"}).value_or(pooling) == pooling) {
      choices.push_back(chosen_parameters(chosen));
    }
  }
  bench.settings = fmt::format("{} templates of {} features, threshold {}", choices[0].capacity,
                               choices[0].length, choices[0].threshold);
  for (const Parameters& parameters : choices) {
    bench_pooling(parameters, bench);
  }
}

}  // namespace fetool::grote
