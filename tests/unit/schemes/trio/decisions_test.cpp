// Searches against the rules of biometrics/, which work in the clear.
#include <gmock/gmock.h>

#include "core/kernels/kernels.hpp"
#include "schemes/trio/three.hpp"

namespace fetool::trio {
namespace {

using embedding::Metric;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(TrioKernels, WindowProductsAreWrappingSums) {
  constexpr std::size_t length = 1024 + 48;
  constexpr std::size_t stride = length + 16;
  const Words rows = draw_words({test::seed_from(1), 0, 0}, 7 * stride);
  const Words probe = draw_words({test::seed_from(2), 0, 0}, length + 5);
  const std::array windows{probe.data(), &probe[3], &probe[5]};
  test::for_each_isa([&] {
    std::array<std::uint32_t, 21> out{1};
    kernels::active().window_products(out.data(), rows.data(), stride, 7, windows.data(), 3,
                                      length);
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::uint32_t* row = &rows[i / 3 * stride];
      EXPECT_EQ(out[i], std::inner_product(row, row + length, windows[i % 3], 0U));
    }
  });
}

TEST(TrioKernels, FieldProductsAreThoseOfPolynomials) {
  std::mt19937_64 generator(1);
  test::for_each_isa([&] {
    for (int trial = 0; trial < 200; ++trial) {
      const std::uint64_t a = trial == 0 ? ~std::uint64_t{0} : generator();
      const std::uint64_t b = trial == 0 ? a : generator();
      Uint128 whole = 0;
      for (int bit = 0; bit < 64; ++bit) {
        whole ^= Uint128{a} * (b >> bit & 1) << bit;
      }
      for (int bit = 127; bit >= 64; --bit) {
        whole ^= (whole >> bit & 1) * (Uint128{1} << 64 | 0x1b) << (bit - 64);
      }
      std::uint64_t product = 0;
      kernels::field_scaler()(&product, &a, 1, b);
      EXPECT_EQ(product, static_cast<std::uint64_t>(whole));
    }
  });
}

void expect_plain_decisions(const SampleKind& kind, const std::vector<Sample>& gallery,
                            const std::vector<Sample>& probes) {
  Three three(kind, gallery);
  const double tolerance = tolerance_of(three.encoding, kind.rule.threshold);
  const auto found = three.search(probes);
  std::array<int, 2> decided{};
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    for (int row = 0; row < std::ssize(gallery); ++row) {
      const double score =
          embedding::score(kind.rule.metric, probes[probe].values, gallery[row].values);
      if (std::abs(score - kind.rule.threshold) > tolerance) {
        const bool matches = embedding::matches(kind.rule.metric, score, kind.rule.threshold);
        EXPECT_EQ(std::ranges::binary_search(found[probe], row), matches) << score;
        ++decided[matches ? 1 : 0];
      }
    }
  }
  EXPECT_GT(std::min(decided[0], decided[1]), 0);
}

TEST(TrioDecisions, EmbeddingsOverSeveralSlices) {
  std::mt19937 generator(1);
  std::vector<Sample> gallery(700);
  std::ranges::generate(gallery, [&] { return random_embedding(5, 1.999, generator); });
  std::vector<Sample> probes(gallery.begin(), gallery.begin() + 13);
  // The furthest that two can be apart.
  std::ranges::for_each(probes[0].values, [](double& value) { value = -value; });
  test::for_each_isa([&] {
    expect_plain_decisions(embeddings(Metric::cosine, 5, 0.7), gallery, probes);
    expect_plain_decisions(embeddings(Metric::euclidean, 5, 1.2, 2), gallery, probes);
  });
}

// Rounded to the nearest, these would all lose 1.5% of their length.
TEST(TrioDecisions, TheLongestEmbeddingsWithOneValue) {
  constexpr std::size_t length = 4096;
  std::vector<Sample> gallery;
  for (const std::size_t flipped : {0, 815, 823, 4096}) {
    gallery.push_back({SecretBuffer<double>(length, 1.0 / 64.5)});
    std::fill_n(gallery.back().values.begin(), flipped, -1.0 / 64.5);
  }
  EXPECT_THAT(Three(embeddings(Metric::cosine, length, 0.6), gallery).search(gallery[0]),
              ElementsAre(0, 1));
  EXPECT_THAT(Three(embeddings(Metric::euclidean, length, 0.8873), gallery).search(gallery[0]),
              ElementsAre(0, 1));
}

TEST(TrioDecisions, BinaryCodesExactlyAtEveryDistance) {
  constexpr int length = 100;
  std::vector<Sample> gallery;
  for (int flipped = 0; flipped <= length; ++flipped) {
    gallery.push_back({SecretBuffer<double>(length, 1)});
    std::fill_n(gallery.back().values.begin(), flipped, -1);
  }
  for (const auto& [threshold, most] : {std::pair{0.0, 0}, {0.29, 29}, {0.295, 29}, {1.0, 100}}) {
    std::vector<int> expected(most + 1);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(Three(embeddings(Metric::hamming, length, threshold), gallery).search(gallery[0]),
              expected);
  }
}

bool eyes_match(const iris::Template& probe, const iris::Template& row, const iris::Rule& rule) {
  std::vector<iris::Comparison> shifts;
  const auto most = static_cast<std::int64_t>(rule.shifts);
  for (std::int64_t shift = -most; shift <= most; ++shift) {
    const iris::Template turned = iris::rotate(probe, rule.shape, shift);
    iris::Comparison& counts = shifts.emplace_back();
    for (std::size_t i = 0; i < rule.shape.bits(); ++i) {
      counts.overlap += turned.mask[i] & row.mask[i];
      counts.differing += turned.mask[i] & row.mask[i] & (turned.code[i] ^ row.code[i]);
    }
  }
  return iris::is_match(shifts, rule.min_bits, rule.threshold, 0);
}

// Codes this small land on the threshold and on the least overlap all the time.
TEST(TrioDecisions, SmallEyesExactlyAsTheRuleHasIt) {
  std::mt19937 generator(2);
  constexpr iris::Shape shape{2, 5, 3};
  std::vector<Sample> all(160);
  for (Sample& sample : all) {
    sample = random_eye(shape, generator);
    std::ranges::generate(sample.eye.mask, [&] { return generator() % 4 != 0; });
  }
  for (const double threshold : {0.25, 1.0 / 3, 0.3, 0.37123, 1.0}) {
    const SampleKind kind = eyes(shape, 2, 16, threshold);
    const auto found = Three(kind, all).search(std::span(all).first(9));
    for (std::size_t probe = 0; probe < found.size(); ++probe) {
      for (int row = 0; row < std::ssize(all); ++row) {
        EXPECT_EQ(std::ranges::binary_search(found[probe], row),
                  eyes_match(all[probe].eye, all[row].eye, kind.eye));
      }
    }
  }
}

TEST(TrioDecisions, EveryLayoutAtEachEdgeOfTheRule) {
  std::mt19937 generator(3);
  for (const char* name : {"daugman", "open-iris", "iris-mpc", "masek"}) {
    const iris::Layout layout = iris::find_layout(name);
    const std::size_t bits = layout.shape.bits();
    const auto shifts = static_cast<std::int64_t>(layout.usual_shifts.value());
    const std::size_t min_bits = iris::default_min_bits(layout.shape);
    const Sample probe = random_eye(layout.shape, generator);
    const auto changed = [&](std::size_t valid, std::size_t flipped, std::int64_t shift) {
      iris::Template eye = probe.eye;
      std::ranges::fill(std::span(eye.mask).subspan(valid), 0);
      std::ranges::for_each(std::span(eye.code).first(flipped), [](auto& bit) { bit ^= 1; });
      return Sample{.eye = iris::rotate(eye, layout.shape, shift)};
    };
    // Over 2,000 bits, each usual threshold is a whole number of them.
    const double threshold = layout.usual_threshold.value();
    const std::size_t valid = round_up(min_bits + 1, 2000);
    const auto limit = static_cast<std::size_t>(std::round(threshold * static_cast<double>(valid)));
    const std::vector gallery{changed(valid, limit - 1, 0), changed(valid, limit, 0),
                              changed(min_bits + 1, 0, 1),  changed(min_bits, 0, 1),
                              changed(bits, 0, shifts),     changed(bits, 0, shifts + 1),
                              changed(bits, 0, -shifts),    changed(bits, 0, -shifts - 1),
                              changed(bits, bits, 0),       changed(0, 0, 0)};
    EXPECT_THAT(Three(eyes(layout.shape, shifts, min_bits, threshold), gallery).search(probe),
                ElementsAre(0, 2, 4, 6))
        << name;
  }
}

TEST(TrioDecisions, RulesThatCannotBeTestedAreRefused) {
  EXPECT_FALSE(tests_for(embeddings(Metric::cosine, 512, 0.0001)));
  EXPECT_FALSE(tests_for(embeddings(Metric::cosine, 512, 0.9999)));
  EXPECT_FALSE(tests_for(embeddings(Metric::euclidean, 512, 1, 100)));
  EXPECT_TRUE(tests_for(embeddings(Metric::euclidean, 4096, 1, 15)));
  EXPECT_TRUE(tests_for(eyes({16, 256, 4}, 15, 100, 0.3000001)));
  EXPECT_FALSE(tests_for(eyes({64, 256, 4}, 15, 100, 0.3000001)));
  EXPECT_TRUE(tests_for(eyes({64, 256, 4}, 15, 100, 0.999)));
}

TEST(TrioDecisions, AProbeOfZerosIsWellFormedAndMatchesNobody) {
  std::mt19937 generator(4);
  std::vector<Sample> gallery(200);
  std::ranges::generate(gallery, [&] { return random_embedding(1, 1, generator); });
  Three three(embeddings(Metric::cosine, 1, 0.0014), gallery);
  Words bits(three.encoding.probe_words(), 0);
  bits[12] = 1;
  for (std::size_t k = 0; k < 24; ++k) {
    bits[13 + 24 + k] = most_squares >> k & 1;
  }
  ASSERT_TRUE(three.evaluate(Three::share(bits)));
  EXPECT_THAT(find_hits(three.tables_of(0), three.tables_of(1), 1).front().value(), IsEmpty());
}

TEST(TrioDecisions, SharesThatAreRefreshedOrRecoveredDecideAlike) {
  std::mt19937 generator(5);
  std::vector<Sample> gallery(20);
  std::ranges::generate(gallery, [&] { return random_embedding(40, 1, generator); });
  Three three(embeddings(Metric::euclidean, 40, 0.5, 2), gallery);
  for (std::size_t lost = 0; lost < server_count; ++lost) {
    std::vector<Words> terms;
    for (std::size_t server = 0; server < server_count; ++server) {
      const Words before = three.rows[server];
      refresh(server, three.rows[server], {test::seed_from(9), 0, lost});
      EXPECT_NE(three.rows[server], before);
      if (server != lost) {
        to_recovery_term(server, lost, terms.emplace_back(three.rows[server]),
                         {test::seed_from(8), 0, lost});
      }
    }
    recover(lost, terms[0], terms[1]);
    three.rows[lost] = terms[0];
    EXPECT_THAT(three.search(gallery[7]), ElementsAre(7));
  }
}

TEST(TrioHits, ATableGivesBackTwoHundredIdsOrSaysThatItCannot) {
  std::mt19937_64 generator(6);
  for (const std::size_t count : {0, 1, 200, 400, 5000}) {
    HitTable table(13, generator());
    std::vector<std::string> ids;
    while (ids.size() < count) {
      ids.push_back(std::to_string(ids.size()) + std::string(ids.size() % 97, 'x'));
      table.add(ids.back(), generator());
    }
    const auto found = table.peel();
    ASSERT_EQ(found.has_value(), count <= HitTable::usual_hits);
    if (found) {
      EXPECT_THAT(*found, ::testing::UnorderedElementsAreArray(ids));
    }
  }
}

}  // namespace
}  // namespace fetool::trio
