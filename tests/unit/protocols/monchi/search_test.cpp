#include <cmath>
#include <numeric>
#include <random>

#include "cli/input/vector_reader.hpp"
#include "cli/protocols/monchi/memory_gallery.hpp"
#include "cli/protocols/monchi/settings.hpp"
#include "cli/protocols/monchi/timed_search.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "support/isa.hpp"
#include "support/statistics.hpp"
#include "support/support.hpp"

namespace fetool::monchi {
namespace {

using Vector = std::vector<double>;
using Vectors = std::vector<Vector>;

struct Site {
  explicit Site(const Options& options)
      : scheme(settings_from_json(choose_params(options))),
        keys(bgv::generate_keys(scheme.context, random::fresh_seed())) {}

  Rows encoded(const Vectors& vectors, decltype(&Encoding::append_probe) append) const {
    Rows rows;
    for (const Vector& values : vectors) {
      (scheme.settings.encoding.*append)(rows, values);
    }
    return rows;
  }

  Hits search(const Vectors& probes, const Vectors& templates) const {
    const MemoryGallery gallery(scheme, keys.public_key,
                                encoded(templates, &Encoding::append_template));
    StepTimes times;
    return timed_search(scheme, keys, encoded(probes, &Encoding::append_probe), gallery.blocks(),
                        times);
  }

  Scheme scheme;
  bgv::Keys keys;
};

Vectors read_vectors(const std::string& path) {
  Source source = Source::open(path);
  Vectors vectors;
  for (input::VectorReader reader(source, {}, std::nullopt); reader.next();) {
    const auto values = reader.reals();
    vectors.emplace_back(values.begin(), values.end());
  }
  return vectors;
}

// Doubles hold these integers exactly.
double dot_or_squared_distance(bool cosine, const Vector& x, const Vector& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += cosine ? x[i] * y[i] : (x[i] - y[i]) * (x[i] - y[i]);
  }
  return sum;
}

void expect_plain_decisions(const Vectors& faces, const std::string& metric, double threshold) {
  const Site site({{"length", std::to_string(faces[0].size())},
                   {"metric", metric},
                   {"threshold", std::to_string(threshold)},
                   {"capacity", "400"}});
  const bool cosine = metric == "cosine";
  const Encoding& encoding = site.scheme.settings.encoding;
  const Rows probes = site.encoded(faces, &Encoding::append_probe);
  const Rows templates = site.encoded(faces, &Encoding::append_template);
  const std::size_t length = encoding.encoded_length();
  Vectors exact = faces;
  for (Vector& face : exact) {
    const double norm = cosine ? std::sqrt(dot_or_squared_distance(true, face, face)) : 1;
    std::ranges::transform(face, face.begin(), [&](double value) { return value / norm; });
  }
  Hits expected(faces.size());
  double largest_move = 0;
  for (std::size_t pair = 0; pair < faces.size() * faces.size(); ++pair) {
    const std::size_t a = pair / faces.size();
    const std::size_t b = pair % faces.size();
    const double plain = dot_or_squared_distance(cosine, exact[a], exact[b]);
    const double product = std::inner_product(&probes[a * length], &probes[a * length] + length,
                                              &templates[b * length], 0.0);
    const double quantised =
        (cosine ? product : std::max(-product, 0.0)) / encoding.scale / encoding.scale;
    // A distance near 0 is the root of a small error, and far from any threshold.
    if (cosine || a != b) {
      largest_move =
          std::max(largest_move,
                   std::abs(cosine ? plain - quantised : std::sqrt(plain) - std::sqrt(quantised)));
    }
    if (cosine ? quantised >= threshold : std::sqrt(quantised) <= threshold) {
      expected[a].push_back(b);
    }
  }
  EXPECT_LT(largest_move, encoding.tolerance());
  EXPECT_GT(expected[0].size(), 1);
  EXPECT_LT(expected[0].size(), 200);
  for (std::ptrdiff_t first = 0; first < std::ssize(faces); first += 100) {
    EXPECT_EQ(site.search({faces.begin() + first, faces.begin() + first + 100}, faces),
              Hits(expected.begin() + first, expected.begin() + first + 100));
  }
}

TEST(MonchiSearch, DecidesEveryPairOfRealFacesAsTheQuantisedPlaintextDoes) {
  const auto folder = test::real_data("face-embeddings");
  if (!folder) {
    GTEST_SKIP() << "the real face embeddings are absent";
  }
  const Vectors facenet = read_vectors(*folder + "/facenet512.npy");
  const Vectors dlib = read_vectors(*folder + "/dlib128.npy");
  expect_plain_decisions(facenet, "cosine", 0.506);
  expect_plain_decisions(facenet, "euclidean", 1.0);
  expect_plain_decisions(dlib, "cosine", 0.93);
  expect_plain_decisions(dlib, "euclidean", 0.544);
}

Vector in_steps(Vector steps, double scale) {
  for (double& value : steps) {
    value /= scale;
  }
  return steps;
}

TEST(MonchiSearch, ACosineOneBelowTheThresholdFailsAndOneAtOrAboveItMatches) {
  // All have norm 256 to within rounding. The products are 256 * 128 - 1, + 0 and + 1.
  const Vectors templates{{128, -1, 221.7}, {128, 0, 221.7}, {128, 1, 221.7}};
  for (const char* packing : {"auto", "matrix", "integer"}) {
    const Site site(
        {{"length", "3"}, {"threshold", "0.5"}, {"scale", "256"}, {"packing", packing}});
    test::for_each_isa([&] { EXPECT_EQ(site.search({{256, 1, 0}}, templates), (Hits{{1, 2}})); });
  }
}

TEST(MonchiSearch, ASquaredDistanceOneAboveTheThresholdFailsAndOneAtOrBelowItMatches) {
  const Site site({{"length", "4"}, {"metric", "euclidean"}, {"threshold", "1"}, {"scale", "256"}});
  // From the probe, in steps of 1/256: 255^2 + 22^2 + 5^2 + 1 is 256^2 - 1.
  const Vectors templates{in_steps({262, 22, 5, 1}, 256), in_steps({263, 0, 0, 0}, 256),
                          in_steps({263, 1, 0, 0}, 256)};
  EXPECT_EQ(site.search({in_steps({7, 0, 0, 0}, 256)}, templates), (Hits{{0, 1}}));
}

TEST(MonchiSearch, TheVectorsThatRoundWorstDoNotOverflowAndTheirNegativesDoNotMatch) {
  for (const auto& [metric, threshold] :
       {std::pair{"cosine", "-0.9"}, {"cosine", "0.4"}, {"cosine", "0.99"}, {"euclidean", "0.6"}}) {
    for (const std::size_t length : {1, 2048}) {
      const Site site({{"length", std::to_string(length)},
                       {"metric", metric},
                       {"threshold", threshold},
                       {"capacity", "2"}});
      const double value = 0.999999 * site.scheme.settings.encoding.max_norm / std::sqrt(length);
      EXPECT_EQ(
          site.search({Vector(length, value)}, {Vector(length, -value), Vector(length, value)}),
          Hits{{1}})
          << metric << " " << threshold << " " << length;
    }
  }
}

TEST(MonchiSearch, SearchesGalleriesOfNoneOneAndOneMoreThanABlockOrATile) {
  const Site site({{"length", "512"}, {"threshold", "0.9"}, {"packing", "matrix"}});
  ASSERT_EQ(site.scheme.layout().slots, 8);
  for (const std::size_t count : {0, 1, 9, 257}) {
    Vectors templates(count, Vector(512));
    for (std::size_t row = 0; row < count; ++row) {
      templates[row][row] = 1;
    }
    Vectors probes(2, Vector(512));
    probes[0][0] = probes[1][(count + 511) % 512] = 1;
    EXPECT_EQ(site.search(probes, templates), (count == 0 ? Hits(2) : Hits{{0}, {count - 1}}));
  }
}

TEST(MonchiSearch, WhatTheHoldersOpenIsUniformWhateverTheScores) {
  const Site site({{"length", "1"}, {"threshold", "0.5"}});
  const Scheme& scheme = site.scheme;
  const MemoryGallery gallery(scheme, site.keys.public_key, Rows(8192, 256));
  for (const std::int32_t probe : {-256, 0, 256}) {
    Shares opened(8192, 0);
    Shares unmasked(8192, 0);
    const auto bundles = bgv::encrypt_probes(scheme.context, site.keys.public_key, {&probe, 1},
                                             random::fresh_seed());
    for (const bgv::KeyShare& key : site.keys.shares) {
      ScoreSharer sharer(scheme, key, 1, 8192);
      for (const Tile& tile : evaluate(scheme, bundles, gallery.blocks())) {
        sharer.absorb(tile);
      }
      Shares shares = sharer.take(scheme.settings.encoding.offset());
      std::ranges::transform(unmasked, shares, unmasked.begin(), std::plus<>());
      scheme.gate.mask(test::seed_from(static_cast<std::uint8_t>(key.holder)), 0, shares);
      std::ranges::transform(opened, shares, opened.begin(), std::plus<>());
    }
    for (const unsigned shift : {0U, 5U, scheme.gate.bits() - 8}) {
      EXPECT_TRUE(test::byte_looks_uniform(opened, shift));
      EXPECT_FALSE(test::byte_looks_uniform(unmasked, shift));
    }
  }
}

TEST(MonchiSettings, AutoMovesFromMatrixToIntegerPackingAsTheCapacityGrows) {
  const auto width = [](const char* capacity) {
    return settings_from_json(
               choose_params({{"length", "512"}, {"threshold", "0.6"}, {"capacity", capacity}}))
        .width;
  };
  EXPECT_EQ(width("1"), 512);
  EXPECT_EQ(width("1024"), 32);
  EXPECT_EQ(width("1000000"), 1);
}

TEST(MonchiSettings, EverySetupHas128BitsUnderEveryPacking) {
  for (const char* packing : {"auto", "matrix", "integer"}) {
    for (const char* length : {"1", "512", "2048"}) {
      for (const char* max_norm : {"1", "4", "8", "16", "30"}) {
        const Json params = choose_params({{"length", length},
                                           {"metric", "euclidean"},
                                           {"threshold", "0.999"},
                                           {"max-norm", max_norm},
                                           {"packing", packing}});
        const Json facts = describe({"monchi", "", params}).facts;
        EXPECT_GE(facts.at("security_bits"), 128);
        EXPECT_EQ(facts.at("security_bits"),
                  std::min(facts.at("attack_cost_bits"), facts.at("comparison_security_bits")));
      }
    }
  }
}

TEST(MonchiSettings, StoredOnesWithNoRoundingRoundToTheNearestAndRefuseSigns) {
  const fetool::Setup setup{
      "monchi", "",
      parse_json_object(
          R"({"length": 2048, "metric": "cosine", "threshold": 0.6, "scale": 256, "score_bits": 18,
          "capacity": 9, "features_per_polynomial": 2048, "degree": 4096,
          "primes": [136888321, 133644289, 133513217, 132825089]})")};
  EXPECT_EQ(describe(setup).facts.at("security_bits"), 125);
  Rows rows;
  test::expect_error(Failure::bad_input, "round the vector badly", [&] {
    settings_from_json(setup.params).encoding.append_probe(rows, Vector(2048, 1));
  });
}

TEST(MonchiSettings, RefusesWhatWouldOverflowOrBeInsecure) {
  test::expect_error(Failure::usage, "scores would need", [] {
    choose_params(
        {{"length", "8"}, {"metric", "euclidean"}, {"threshold", "0.6"}, {"max-norm", "1000"}});
  });
  const Json good = choose_params({{"length", "8"}, {"threshold", "0.6"}});
  for (const auto& [change, text] :
       {std::pair{Json{{"score_bits", 17}}, "score_bits"}, {Json{{"degree", 2048}}, "insecure"}}) {
    Json params = good;
    params.update(change);
    test::expect_error(Failure::bad_input, text, [&] { settings_from_json(params); });
  }
}

}  // namespace
}  // namespace fetool::monchi
