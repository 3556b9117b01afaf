#include <string>

#include "constant_time/watch.hpp"
#include "core/random/system.hpp"
#include "core/schemes/trio/tally.hpp"

namespace fetool::watch {
namespace {

using namespace trio;  // NOLINT(google-build-using-namespace)

constexpr std::size_t watched_rows = 5;

void watch_search(const std::string& name, const SampleKind& kind, const Words& bits) {
  const Encoding encoding(kind);
  const std::vector<Test> tests = tests_for(kind).value();
  step(name + ": share");
  const Shared probe = Shared::of(bits, random::fresh_seed());
  const Shared rows =
      Shared::of(concealed(Words(watched_rows * encoding.row_words(), 1)), random::fresh_seed());
  expect_secret(probe.words[server_a]);

  std::array<Keys, server_count> keys;
  for (std::size_t server = 0; server < server_count; ++server) {
    keys[server].server = server;
    for (std::size_t other = 0; other <= server; ++other) {
      keys[server].with[other] = keys[other].with[server] = random::fresh_seed();
    }
  }
  std::array<Words, server_count> checks;
  std::array<Slice, server_count> slices;
  for (std::size_t server = 0; server < server_count; ++server) {
    step(name + ": evaluate at server " + std::to_string(server));
    keys[server] = keys[server].for_search({});
    const Evaluator evaluator(encoding, tests, keys[server], probe.share_of(server, bits.size()),
                              watched_rows);
    evaluator.evaluate(
        0,
        [&](std::size_t, std::size_t, const TakeRows& take) {
          take(rows.share_of(server, watched_rows * encoding.row_words()));
        },
        slices[server]);
    checks[server] = evaluator.checks();
    expect_secret(checks[server]);
    expect_secret(slices[server].words);
  }
  publish(slices[server_c].corrections);

  const Slicing slicing = slicing_of(encoding, tests, 1, watched_rows);
  for (const std::size_t server : {server_a, server_b}) {
    step(name + ": compare and tally at server " + std::to_string(server));
    const Comparer holder(slicing, keys[server]);
    holder.is_well_formed({checks.data(), &checks[1], &checks[2]});
    Bits results = holder.compare(0, {slices.data(), &slices[1], &slices[2]});
    Tally tally(slicing, keys[server], 1);
    tally.add(0, results, "a\nb\nc\nd\ne\n", 0);
    expect_secret(tally.finish().cells);
    if (slicing.has_two_tests()) {
      step(name + ": conceal");
      results = holder.conceal(0, results);
      expect_secret(results);
      step(name + ": conjoin");
      expect_secret(holder.conjoin(0, results, results, slices[server_c].triples));
    }
  }
}

}  // namespace

void trio_scheme() {
  step("trio: encode");
  const SampleKind eyes{.eye = {{2, 8, 2}, 1, 8, 0.3}};
  const SampleKind codes{{embedding::Metric::hamming, 0.3}, 20};
  const Sample sample{concealed(SecretBuffer<double>(20, -1)),
                      {concealed(SecretBytes(32, 1)), concealed(SecretBytes(32, 1))}};
  std::vector<Words> probes;
  for (const SampleKind& kind : {eyes, codes}) {
    const Encoding encoding(kind);
    Words row(encoding.row_words());
    encoding.encode_row(sample, row);
    encoding.encode_probe(sample, probes.emplace_back(encoding.probe_words()));
    expect_secret(row);
    expect_secret(probes.back());
  }
  watch_search("trio, eyes", eyes, probes[0]);
  watch_search("trio, codes", codes, probes[1]);
  const SampleKind faces{{embedding::Metric::euclidean, 0.5}, 70, 2};
  watch_search("trio, faces", faces, concealed(Words(Encoding(faces).probe_words(), 1)));

  step("trio: refresh and recover");
  Words shares = concealed(Words(64, 3));
  refresh(server_b, shares, {random::fresh_seed(), 0, 0});
  to_recovery_term(server_b, server_c, shares, {random::fresh_seed(), 0, 0});
  recover(server_c, shares, shares);
  expect_secret(shares);
}

}  // namespace fetool::watch
