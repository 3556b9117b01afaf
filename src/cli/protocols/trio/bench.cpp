// The steps of a search in memory, on random templates.

#include "cli/commands/bench.hpp"

#include <random>

#include "cli/protocols/trio/workflow.hpp"
#include "core/base/parallel.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/protocols/trio/settings.hpp"
#include "core/random/system.hpp"
#include "core/schemes/trio/tally.hpp"

namespace fetool::trio {
namespace {

// Of each server's shares.
constexpr std::size_t bench_bytes = std::size_t{32} << 20;

Sample random_sample(const SampleKind& kind, std::mt19937& generator) {
  Sample sample;
  if (kind.is_iris()) {
    sample.eye = {SecretBytes(kind.eye.shape.bits()), SecretBytes(kind.eye.shape.bits(), 1)};
    std::ranges::generate(sample.eye.code, [&] { return generator() & 1; });
    return sample;
  }
  const double size = 0.999 * kind.max_norm / std::sqrt(static_cast<double>(kind.length));
  sample.values.resize(kind.length);
  std::ranges::generate(sample.values, [&] {
    return (generator() % 2 == 0 ? 1 : -1) * (kind.rule.is_hamming() ? 1 : size);
  });
  return sample;
}

// Three servers with a gallery, whose last template is the probe.
class BenchSite {
 public:
  explicit BenchSite(const Json& params)
      : encoding_(SampleSettings::from_json(params)),
        tests_(tests_of(params)),
        slicing_(slicing_of(encoding_, tests_, 1,
                            bench_bytes / sizeof(std::uint32_t) /
                                std::max<std::size_t>(encoding_.row_words(), 128))) {
    std::mt19937 generator(std::random_device{}());
    Words plain(slicing_.rows * encoding_.row_words());
    for (std::size_t row = 0; row < slicing_.rows; ++row) {
      probe_ = random_sample(encoding_.kind(), generator);
      encoding_.encode_row(probe_, rows_of(plain, row, 1));
      ids_.resize(row / slicing_.rows_per_slice() + 1);
      ids_.back() += row + 1 == slicing_.rows ? "the probe\n" : "another\n";
    }
    const Shared shared = Shared::of(plain, random::fresh_seed());
    for (std::size_t server = 0; server < server_count; ++server) {
      rows_[server] = shared.share_of(server, plain.size());
      keys_[server].server = server;
      for (std::size_t other = 0; other <= server; ++other) {
        keys_[server].with[other] = keys_[other].with[server] = random::fresh_seed();
      }
    }
  }

  const Slicing& slicing() const { return slicing_; }
  const Encoding& encoding() const { return encoding_; }

  Shared encrypt() const {
    Words bits(encoding_.probe_words());
    encoding_.encode_probe(probe_, bits);
    return Shared::of(bits, random::fresh_seed());
  }

  struct Evaluated {
    Words checks;
    std::vector<Slice> slices;
  };
  Evaluated evaluate(std::size_t server, const Shared& probe) {
    const Evaluator evaluator(encoding_, tests_, keys_[server],
                              probe.share_of(server, encoding_.probe_words()), slicing_.rows);
    Evaluated made{evaluator.checks(), std::vector<Slice>(slicing_.slices())};
    const auto read = [&](std::size_t first, std::size_t count, const TakeRows& take) {
      take(rows_of(rows_[server], first, count));
    };
    parallel_for(made.slices.size(), [&](std::size_t slice, std::size_t /*worker*/) {
      evaluator.evaluate(slice, read, made.slices[slice]);
    });
    return made;
  }

  // A's and B's, in turn.
  std::array<Tables, 2> share(const std::vector<Evaluated>& all) const {
    const std::array holders{Comparer(slicing_, keys_[server_a]),
                             Comparer(slicing_, keys_[server_b])};
    std::array tallies{Tally(slicing_, keys_[server_a], id_words),
                       Tally(slicing_, keys_[server_b], id_words)};
    for (const Comparer& holder : holders) {
      Bench::require_correct(
          holder.is_well_formed({&all[0].checks, &all[1].checks, &all[2].checks}), "the check");
    }
    parallel_for(slicing_.slices(), [&](std::size_t slice, std::size_t worker) {
      const Comparer::Three<Slice> parts{&all[0].slices[slice], &all[1].slices[slice],
                                         &all[2].slices[slice]};
      std::array bits{holders[0].compare(slice, parts), holders[1].compare(slice, parts)};
      if (slicing_.has_two_tests()) {
        const std::array hidden{holders[0].conceal(slice, bits[0]),
                                holders[1].conceal(slice, bits[1])};
        std::ranges::transform(holders, bits.begin(), [&](const Comparer& holder) {
          return holder.conjoin(slice, hidden[0], hidden[1], parts[server_c]->triples);
        });
      }
      tallies[0].add(slice, bits[0], ids_[slice], worker);
      tallies[1].add(slice, bits[1], ids_[slice], worker);
    });
    return {tallies[0].finish(), tallies[1].finish()};
  }

  static constexpr std::size_t id_words = 2;

 private:
  std::span<std::uint32_t> rows_of(Words& all, std::size_t first, std::size_t count) const {
    return std::span(all).subspan(first * encoding_.row_words(), count * encoding_.row_words());
  }

  Encoding encoding_;
  std::vector<Test> tests_;
  Slicing slicing_;
  Sample probe_;
  std::vector<std::string> ids_;  // Of each slice.
  std::array<Words, server_count> rows_;
  std::array<Keys, server_count> keys_;
};

}  // namespace

void bench(const Options& options, Bench& bench) {
  Options chosen = options;
  if (!options.has("layout")) {
    chosen.set("length", options.text("length").value_or("512"));
    chosen.set("threshold", options.text("threshold").value_or("0.6"));
  }
  BenchSite site(choose_params(chosen));
  const Slicing& slicing = site.slicing();
  bench.settings = fmt::format("one probe and {} templates", slicing.rows);
  constexpr std::size_t word = sizeof(std::uint32_t);
  const Shared probe = bench.measure("encrypt", 2 * word * site.encoding().probe_words(),
                                     [&] { return site.encrypt(); });
  std::vector<BenchSite::Evaluated> all;
  for (std::size_t server = 0; server < server_count; ++server) {
    std::size_t bytes = word * site.encoding().check_words();
    for (std::size_t slice = 0; slice < slicing.slices(); ++slice) {
      bytes += word * slicing.gate_bits.size() * slicing.comparisons_in(slice) +
               (server == server_c ? slicing.correction_bytes_in(slice) : 0);
    }
    all.push_back(bench.measure(fmt::format("evaluate at {}", server_roles[server]), bytes,
                                [&] { return site.evaluate(server, probe); }));
  }
  const auto tables = bench.measure(
      "share at both", 2 * sizeof(std::uint64_t) * HitTable::words_for(BenchSite::id_words),
      [&] { return site.share(all); });
  const Hits hits = bench.measure(
      "match", 0, [&] { return find_hits(tables[0], tables[1], BenchSite::id_words); });
  // Under a lenient threshold some of the others match too.
  Bench::require_correct(hits[0] && std::ranges::count(*hits[0], "the probe") == 1, "the search");
}

}  // namespace fetool::trio
