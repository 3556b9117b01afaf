#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "core/schemes/trio/tally.hpp"
#include "support/isa.hpp"

namespace fetool::trio {

inline SampleKind embeddings(embedding::Metric metric, std::size_t length, double threshold,
                             double max_norm = 1) {
  return {{metric, threshold}, length, max_norm};
}

inline SampleKind eyes(iris::Shape shape, std::size_t shifts, std::size_t min_bits,
                       double threshold) {
  return {.eye = {shape, shifts, min_bits, threshold}};
}

inline Sample random_embedding(std::size_t length, double norm, std::mt19937& generator) {
  Sample sample{SecretBuffer<double>(length)};
  std::ranges::generate(sample.values, [&] { return std::normal_distribution()(generator); });
  const double factor = norm / embedding::checked_norm(sample.values);
  std::ranges::for_each(sample.values, [&](double& value) { value *= factor; });
  return sample;
}

inline Sample random_eye(iris::Shape shape, std::mt19937& generator) {
  Sample sample{.eye = {SecretBytes(shape.bits()), SecretBytes(shape.bits(), 1)}};
  std::ranges::generate(sample.eye.code, [&] { return generator() & 1; });
  return sample;
}

// Three servers in memory, and each stage of one search. Row n has the id n, unless it is given
// one.
struct Three {
  using Shares = std::array<Words, server_count>;

  Three(const SampleKind& kind, std::span<const Sample> gallery)
      : encoding(kind), tests(tests_for(kind).value()), ids(gallery.size()) {
    Words plain(gallery.size() * encoding.row_words());
    for (std::size_t row = 0; row < gallery.size(); ++row) {
      encoding.encode_row(
          gallery[row], std::span(plain).subspan(row * encoding.row_words(), encoding.row_words()));
      ids[row] = std::to_string(row);
    }
    rows = share(plain, 1);
    for (std::size_t server = 0; server < server_count; ++server) {
      keys[server].server = server;
      for (std::size_t other = 0; other < server_count; ++other) {
        keys[server].with[other] =
            test::seed_from(static_cast<std::uint8_t>(16 + (1 << server | 1 << other)));
      }
    }
  }

  static Shares share(const Words& values, std::uint8_t seed = 2) {
    const Shared shared = Shared::of(values, test::seed_from(seed));
    return {shared.words[0], shared.words[1], shared.share_of(server_c, values.size())};
  }

  Words bits_of(std::span<const Sample> probes) const {
    const std::size_t size = encoding.probe_words();
    Words bits(probes.size() * size);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      encoding.encode_probe(probes[i], std::span(bits).subspan(i * size, size));
    }
    return bits;
  }

  // Returns whether the probes are well formed.
  bool evaluate(const Shares& probes) {
    std::array<Words, server_count> checks;
    for (std::size_t server = 0; server < server_count; ++server) {
      const Evaluator evaluator(encoding, tests, keys[server], probes[server], ids.size());
      slicing = evaluator.slicing();
      checks[server] = evaluator.checks();
      slices[server].resize(slicing.slices());
      for (std::size_t slice = 0; slice < slicing.slices(); ++slice) {
        evaluator.evaluate(
            slice,
            [&](std::size_t first, std::size_t count, const TakeRows& take) {
              take(std::span(rows[server])
                       .subspan(first * encoding.row_words(), count * encoding.row_words()));
            },
            slices[server][slice]);
      }
    }
    return holder(server_a).is_well_formed({checks.data(), &checks[1], &checks[2]});
  }

  Comparer holder(std::size_t server) const { return {slicing, keys[server]}; }
  Comparer::Three<Slice> parts(std::size_t slice) const {
    return {&slices[0][slice], &slices[1][slice], &slices[2][slice]};
  }

  Tables tables_of(std::size_t server) const {
    Tally tally(slicing, keys[server], 1);
    for (std::size_t slice = 0; slice < slicing.slices(); ++slice) {
      const auto concealed = [&](std::size_t one) {
        return holder(one).conceal(slice, holder(one).compare(slice, parts(slice)));
      };
      std::string lines;
      for (std::size_t row = 0; row < slicing.rows_in(slice); ++row) {
        lines += ids[slice * slicing.rows_per_slice() + row] + '\n';
      }
      tally.add(slice,
                slicing.has_two_tests()
                    ? holder(server).conjoin(slice, concealed(server_a), concealed(server_b),
                                             slices[server_c][slice].triples)
                    : holder(server).compare(slice, parts(slice)),
                lines, 0);
    }
    return tally.finish();
  }

  // The rows that each probe matches, in order.
  std::vector<std::vector<int>> search(std::span<const Sample> probes) {
    EXPECT_TRUE(evaluate(share(bits_of(probes))));
    std::vector<std::vector<int>> all;
    for (const auto& hits : find_hits(tables_of(server_a), tables_of(server_b), 1)) {
      std::ranges::transform(hits.value(), std::back_inserter(all.emplace_back()),
                             [](const std::string& id) { return std::stoi(id); });
      std::ranges::sort(all.back());
    }
    return all;
  }
  std::vector<int> search(const Sample& probe) { return search({&probe, 1}).front(); }

  Encoding encoding;
  std::vector<Test> tests;
  std::vector<std::string> ids;
  Shares rows;
  std::array<Keys, server_count> keys;
  Slicing slicing;
  std::array<std::vector<Slice>, server_count> slices;
};

}  // namespace fetool::trio
