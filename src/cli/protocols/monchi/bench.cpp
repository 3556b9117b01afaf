// The steps and links of Tables 2 and 4 of the paper.
#include "cli/commands/bench.hpp"

#include <random>

#include "cli/protocols/monchi/memory_gallery.hpp"
#include "cli/protocols/monchi/settings.hpp"
#include "cli/protocols/monchi/timed_search.hpp"
#include "cli/protocols/monchi/workflow.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"

namespace fetool::monchi {
namespace {

// Random directions, with the longest norm that is admitted. The probe is the last of them.
void make_embeddings(const Settings& settings, Rows& templates, Rows& probe) {
  const Encoding& encoding = settings.encoding;
  std::mt19937 generator(std::random_device{}());
  std::uniform_real_distribution<double> feature(-1, 1);
  std::vector<double> values(encoding.length);
  for (std::uint64_t row = 0; row < settings.capacity; ++row) {
    std::ranges::generate(values, [&] { return feature(generator); });
    const double factor = 0.999 * encoding.max_norm / embedding::checked_norm(values);
    std::ranges::transform(values, values.begin(), [&](double value) { return value * factor; });
    encoding.append_template(templates, values);
  }
  encoding.append_probe(probe, values);
}

// Adds a row to each table, and its measurements to the bench.
void bench_setting(const Options& options, Bench& bench) {
  const Scheme scheme(settings_from_json(choose_params(options)));
  Rows templates;
  Rows probe;
  make_embeddings(scheme.settings, templates, probe);
  const bgv::Keys keys = bgv::generate_keys(scheme.context, random::fresh_seed());
  const MemoryGallery gallery(scheme, keys.public_key, templates);
  const Hits expected = plain_hits(scheme.settings.encoding, probe, templates);

  const std::string length = *options.text("length");
  const std::string packing = *options.text("packing");
  const std::string name = fmt::format("{} features, {}: ", length, packing);
  std::vector<StepTimes> runs;
  bench.time(
      name + "whole search", 0, [&] { runs.emplace_back(); },
      [&] {
        const Hits hits = timed_search(scheme, keys, probe, gallery.blocks(), runs.back());
        Bench::require_correct(hits == expected, "the search");
      });
  const Measurement whole = bench.measurements().back();
  const auto record = [&](const char* step, std::uint64_t bytes, double StepTimes::* field) {
    std::vector<double> seconds(runs.size());
    std::ranges::transform(runs, seconds.begin(), field);
    bench.record(name + step, bytes, std::move(seconds));
    return bench.measurements().back().median_seconds;
  };
  const Traffic traffic = traffic_of(scheme.settings, scheme.settings.capacity);
  const double deal = record("deal", traffic.keys, &StepTimes::deal);
  const double encrypt = record("encrypt", traffic.probe, &StepTimes::encrypt);
  const double score = record("score", traffic.scores, &StepTimes::evaluate);
  const double share = record("share", traffic.masked, &StepTimes::share);
  const double compare = record("compare", traffic.answers, &StepTimes::compare);

  const auto ms = [](double seconds) { return fmt::format("{:.2f}", 1000 * seconds); };
  bench.tables[0].rows.push_back({length, packing, ms(deal), ms(encrypt), ms(score), ms(share),
                                  ms(compare), ms(whole.median_seconds),
                                  human_size(whole.peak_memory), ms(whole.least_seconds),
                                  ms(whole.most_seconds)});
  bench.tables[1].rows.push_back({length, packing, ms(encrypt), ms(score),
                                  ms((share + compare) / 2), human_size(traffic.probe),
                                  human_size(traffic.scores), human_size(traffic.masked),
                                  human_size(traffic.answers), human_size(traffic.keys)});
}

std::vector<std::string> given_or(const Options& options, std::string_view name,
                                  const std::vector<std::string>& defaults) {
  return options.has(name) ? std::vector{*options.text(name)} : defaults;
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  Options chosen = options;
  chosen.set("threshold", options.text("threshold").value_or("0.6"));
  chosen.set("capacity", options.text("capacity").value_or("1024"));
  bench.settings = fmt::format("one probe and {} templates", *chosen.text("capacity"));
  bench.tables = {{"Median ms for each step, with both holders in turn (the paper's Table 2)",
                   {{"features", "packing", "deal", "encrypt", "score", "share", "compare",
                     "whole search", "peak memory", "least search", "most search"}}},
                  {"Median ms for each party, and bytes on each link (the paper's Table 4)",
                   {{"features", "packing", "gate", "server", "holder", "gate>server",
                     "server>holder", "holder>holder", "holder>gate", "dealer>holder"}}}};
  for (const std::string& length : given_or(options, "length", {"64", "128", "256", "512"})) {
    for (const std::string& packing : given_or(options, "packing", {"auto", "matrix", "integer"})) {
      chosen.set("length", length);
      chosen.set("packing", packing);
      bench_setting(chosen, bench);
    }
  }
}

}  // namespace fetool::monchi
