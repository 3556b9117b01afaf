// What a gate cannot get past the servers, and what each party must not see.
#include <bit>
#include <set>

#include <gmock/gmock.h>

#include "core/schemes/fss/sign_gate.hpp"
#include "schemes/trio/three.hpp"
#include "support/statistics.hpp"

namespace fetool::trio {
namespace {

constexpr iris::Shape small_eye{2, 8, 2};

void put_bits(Words& bits, std::size_t first, std::size_t count, std::uint64_t value) {
  for (std::size_t k = 0; k < count; ++k) {
    bits[first + k] = value >> k & 1;
  }
}

// An embedding's bits, with the best sums that a cheat could claim.
Words forged_probe(const std::vector<int>& features) {
  const std::size_t runs = divide_up(features.size(), 64);
  Words bits(13 * features.size() + 24 * (runs + 1));
  std::vector<std::uint64_t> sums(runs);
  for (std::size_t i = 0; i < features.size(); ++i) {
    put_bits(bits, 13 * i, 13, features[i] + 4096);
    sums[i / 64] += static_cast<std::uint64_t>(features[i]) * features[i];
  }
  std::uint64_t slack = most_squares;
  for (std::size_t run = 0; run < runs; ++run) {
    put_bits(bits, 13 * features.size() + 24 * run, 24, sums[run]);
    slack -= sums[run] % (1 << 24);
  }
  put_bits(bits, bits.size() - 24, 24, slack);
  return bits;
}

TEST(TrioChecks, AProbeThatIsTooLongIsRefused) {
  Three three(embeddings(embedding::Metric::cosine, 256, 0.6), {});
  const auto accepts = [&](const std::vector<std::pair<int, int>>& values) {
    std::vector<int> features(256);
    for (const auto& [place, value] : values) {
      features[place] = value;
    }
    return three.evaluate(Three::share(forged_probe(features)));
  };
  EXPECT_TRUE(accepts({{0, 4095}}));
  EXPECT_TRUE(accepts({{0, -2457}, {200, 3276}}));
  EXPECT_FALSE(accepts({{0, 4095}, {1, 1}}));
  EXPECT_FALSE(accepts({{0, 4095}, {255, 1}}));
  EXPECT_FALSE(accepts({{0, -4096}}));
  // These squares add up to 2^32, which one sum over all of them would take for 0.
  EXPECT_FALSE(three.evaluate(Three::share(forged_probe(std::vector(256, -4096)))));
}

TEST(TrioChecks, AProbeThatIsTooShortForADistanceIsRefused) {
  const SampleKind kind = embeddings(embedding::Metric::euclidean, 2, 1.1, 2);
  Three three(kind, {});
  const Encoding lax = three.encoding;
  three.encoding = Encoding(kind, 0.99);
  const Sample long_enough{SecretBuffer<double>(2, 0.7001)};
  EXPECT_TRUE(three.evaluate(Three::share(three.bits_of({&long_enough, 1}))));

  Words bits(lax.probe_words());
  lax.encode_probe({SecretBuffer<double>(2, 0.69)}, bits);
  EXPECT_FALSE(three.evaluate(Three::share(bits)));
  // With what it lacks as a negative number, which has wrapped.
  const auto number_at = [&](const Words& words, std::size_t first) {
    std::uint64_t number = 0;
    for (std::size_t k = 0; k < 24; ++k) {
      number |= std::uint64_t{words[first + k]} << k;
    }
    return number;
  };
  const Words honest = three.bits_of({&long_enough, 1});
  const std::uint64_t least = number_at(honest, 26) - number_at(honest, 74);
  put_bits(bits, 74, 24, number_at(bits, 26) - least);
  EXPECT_FALSE(three.evaluate(Three::share(bits)));
}

TEST(TrioChecks, EveryWordMustBeAConsistentlySharedBit) {
  std::mt19937 generator(1);
  Sample code{SecretBuffer<double>(9, 1)};
  for (const auto& [kind, probe] :
       {std::pair{embeddings(embedding::Metric::cosine, 3, 0.6), random_embedding(3, 1, generator)},
        {embeddings(embedding::Metric::hamming, 9, 0.2), code},
        {eyes(small_eye, 1, 8, 0.3), random_eye(small_eye, generator)}}) {
    Three three(kind, {});
    const Words bits = three.bits_of({&probe, 1});
    ASSERT_TRUE(three.evaluate(Three::share(bits)));
    for (std::size_t i = 0; i < bits.size(); ++i) {
      // The last is a half, which would mask a position of a binary code.
      for (const std::uint32_t value : {2U, 0U - 1, 1U << 30, (1U << 30) + 1}) {
        Words other = bits;
        other[i] = value;
        EXPECT_FALSE(three.evaluate(Three::share(other))) << i;
      }
      for (std::size_t server = 0; server < server_count; ++server) {
        Three::Shares shares = Three::share(bits);
        shares[server][i] += 1U << i % 31;
        EXPECT_FALSE(three.evaluate(shares)) << i;
      }
    }
  }
}

// They keep the number's value, so only the check of each bit can see them.
TEST(TrioChecks, ABitCannotCarryIntoTheNext) {
  Three three(embeddings(embedding::Metric::cosine, 1, 0.6), {});
  Words bits = forged_probe({2});
  bits[0] = 2;
  bits[1] = 0;
  EXPECT_FALSE(three.evaluate(Three::share(bits)));
}

// With A and B at 0, the product's check holds for any C whose doubled square wraps to 0.
TEST(TrioChecks, SharesOffTheLineAreRefusedEvenIfTheirProductsFit) {
  Three three(embeddings(embedding::Metric::hamming, 1, 0.2), {});
  EXPECT_TRUE(three.evaluate({Words(1, 0), Words(1, 0), Words(1, 0)}));
  EXPECT_FALSE(three.evaluate({Words(1, 0), Words(1, 0), Words(1, 1 << 16)}));
}

TEST(TrioChecks, TheTopBitOfAWordChangesNoResult) {
  std::mt19937 generator(2);
  std::vector<Sample> gallery(30);
  std::ranges::generate(gallery, [&] { return random_embedding(20, 1, generator); });
  Three three(embeddings(embedding::Metric::cosine, 20, 0.9), gallery);
  Words bits = three.bits_of({&gallery[3], 1});
  std::ranges::for_each(
      bits, [&](std::uint32_t& bit) { bit ^= static_cast<std::uint32_t>(generator()) << 31; });
  ASSERT_TRUE(three.evaluate(Three::share(bits)));
  EXPECT_EQ(find_hits(three.tables_of(0), three.tables_of(1), 1).front(),
            std::vector<std::string>{"3"});
}

TEST(TrioChecks, APositionOfAnEyeCannotCountTwice) {
  Three three(eyes(small_eye, 1, 8, 0.3), {});
  Words bits(2 * small_eye.bits(), 0);
  bits[5] = 1;
  EXPECT_TRUE(three.evaluate(Three::share(bits)));
  bits[small_eye.bits() + 5] = 1;
  EXPECT_FALSE(three.evaluate(Three::share(bits)));
}

bool all_bytes_look_uniform(const Words& words) {
  return std::ranges::all_of(std::array{0U, 8U, 16U, 24U}, [&](unsigned shift) {
    return test::byte_looks_uniform(words, shift);
  });
}

// One probe against 8,192 copies of a template, so every score is the same.
Three with_equal_scores(const SampleKind& kind, const Sample& row, const Sample& probe) {
  Three three(kind, std::vector(8192, row));
  EXPECT_TRUE(three.evaluate(Three::share(three.bits_of({&probe, 1}))));
  return three;
}

TEST(TrioPrivacy, WhatAAndBOpenIsUniformWhateverTheScores) {
  std::mt19937 generator(3);
  const Sample face = random_embedding(8, 1, generator);
  const Sample eye = random_eye(small_eye, generator);
  for (const Three& three :
       {with_equal_scores(embeddings(embedding::Metric::cosine, 8, 0.6), face, face),
        with_equal_scores(embeddings(embedding::Metric::euclidean, 8, 0.5, 2), face,
                          random_embedding(8, 1, generator)),
        with_equal_scores(eyes(small_eye, 0, 8, 0.3), eye, eye)}) {
    const Words first = three.holder(server_a).open(0, three.parts(0));
    EXPECT_EQ(first, three.holder(server_b).open(0, three.parts(0)));
    EXPECT_TRUE(all_bytes_look_uniform(first));
    // No mask serves two slices, or two kinds of test.
    Words between_slices = three.holder(server_a).open(1, three.parts(1));
    std::ranges::transform(first, between_slices, between_slices.begin(), std::minus());
    EXPECT_TRUE(all_bytes_look_uniform(between_slices));
    Words between_halves(first.size() / 2);
    std::ranges::transform(std::span(first).first(between_halves.size()),
                           std::span(first).last(between_halves.size()), between_halves.begin(),
                           std::minus());
    EXPECT_TRUE(all_bytes_look_uniform(between_halves));
  }
}

TEST(TrioPrivacy, CCannotReadTheScoresFromWhatAAndBSend) {
  std::mt19937 generator(4);
  const Sample face = random_embedding(8, 1, generator);
  const Three three = with_equal_scores(embeddings(embedding::Metric::cosine, 8, 0.6), face, face);
  const auto unmasked = [&](const Words& opened) {
    Words masks(opened.size(), 0);
    const fss::SignGate gate(three.tests[0].compared_bits);
    for (const std::size_t holder : {server_a, server_b}) {
      gate.mask(three.keys[server_c].seed(holder, Use::sign_gate, 0), 0, masks);
    }
    for (std::size_t i = 0; i < masks.size(); ++i) {
      masks[i] = opened[i] - (masks[i] << (32 - gate.bits()));
    }
    return masks;
  };
  // With what A and B open, it could.
  EXPECT_FALSE(test::byte_looks_uniform(unmasked(three.holder(0).open(0, three.parts(0))), 24));
  Words overheard(three.slices[0][0].words.size(), 0);
  for (const Slice* part : three.parts(0)) {
    std::ranges::transform(overheard, part->words, overheard.begin(), std::plus());
  }
  EXPECT_TRUE(all_bytes_look_uniform(unmasked(overheard)));
}

// Here the shares are all 0, so a server's word and check would show it but for the zero share.
TEST(TrioPrivacy, OneServersWordsAreUniformToAnotherWhoKnowsTheirMasks) {
  const SampleKind kind = embeddings(embedding::Metric::cosine, 256, 0.6);
  const Three three(kind, {});
  constexpr std::size_t count = 4096;
  const Words rows(count * three.encoding.row_words(), 0);
  const Evaluator evaluator(three.encoding, three.tests, three.keys[server_b],
                            Words(three.encoding.probe_words(), 0), count);
  EXPECT_TRUE(all_bytes_look_uniform(evaluator.checks()));

  Slice slice;
  evaluator.evaluate(0, [&](std::size_t, std::size_t, const TakeRows& take) { take(rows); }, slice);
  const fss::SignGate gate(three.tests[0].compared_bits);
  Words masks(count, 0);
  gate.mask(three.keys[server_c].seed(server_b, Use::sign_gate, 0), 0, masks);
  const Words known = draw_words(three.keys[server_c].stream(server_b, Use::word_zeros, 0), count);
  for (std::size_t i = 0; i < count; ++i) {
    slice.words[i] -= (masks[i] << (32 - gate.bits())) + known[i];
  }
  EXPECT_TRUE(all_bytes_look_uniform(slice.words));
}

double share_of_ones(ByteView bits) {
  double ones = 0;
  for (const std::uint8_t byte : bits) {
    ones += std::popcount(byte);
  }
  return ones / static_cast<double>(8 * bits.size());
}

TEST(TrioPrivacy, NeitherANorCCanReadTheBitsOfTheAnd) {
  std::mt19937 generator(5);
  const Sample eye = random_eye(small_eye, generator);
  const Three three = with_equal_scores(eyes(small_eye, 0, 8, 0.3), eye, eye);
  const std::size_t size = three.slicing.bit_bytes_in(0);

  // A, with its own h and what C sent for B. Both together would be 1 a quarter of the time.
  Bits own(3 * size);
  three.keys[server_a].stream(server_c, Use::triple, 0).fill(own);
  Bits product(size);
  std::ranges::transform(std::span(own).last(size), three.slices[server_c][0].triples,
                         product.begin(), std::bit_xor());
  EXPECT_NEAR(share_of_ones(product), 0.5, 0.05);
  toggle(product, three.keys[server_b].stream(server_c, Use::triple_seal, 0));
  EXPECT_NEAR(share_of_ones(product), 0.25, 0.05);

  // C, with both holders' f and g. Every test passes, so the results are all 1.
  Bits overheard(2 * size, 0);
  Bits results(2 * size, 0);
  for (const std::size_t server : {server_a, server_b}) {
    const Bits shares = three.holder(server).compare(0, three.parts(0));
    std::ranges::transform(results, shares, results.begin(), std::bit_xor());
    std::ranges::transform(overheard, three.holder(server).conceal(0, shares), overheard.begin(),
                           std::bit_xor());
    toggle(overheard, three.keys[server_c].stream(server, Use::triple, 0));
  }
  EXPECT_EQ(share_of_ones(results), 1);
  EXPECT_NEAR(share_of_ones(overheard), 0.5, 0.05);
}

TEST(TrioPrivacy, TheGateSeesOneRandomNumberForAPersonWhateverHasMatched) {
  std::mt19937 generator(6);
  const Sample eye = random_eye(small_eye, generator);
  const Sample turned{.eye = iris::rotate(eye.eye, small_eye, 1)};
  std::set<std::uint64_t> weights;
  // An even number of matches must not cancel.
  for (const auto& gallery : {std::vector{eye}, {turned}, {eye, eye}, {eye, turned, eye, turned}}) {
    Three three(eyes(small_eye, 1, 8, 0.1), gallery);
    std::ranges::fill(three.ids, "7");
    EXPECT_THAT(three.search(eye), ::testing::ElementsAre(7));
    const Tables a = three.tables_of(server_a);
    const Tables b = three.tables_of(server_b);
    EXPECT_EQ(std::ranges::count(a.cells, 0), 0);
    std::multiset<std::uint64_t> seen;
    for (std::size_t i = 0; i < a.cells.size(); i += 3) {
      if (a.cells[i] != b.cells[i]) {
        seen.insert(a.cells[i] ^ b.cells[i]);
      }
    }
    ASSERT_EQ(seen.size(), HitTable::parts);
    EXPECT_EQ(seen.count(*seen.begin()), HitTable::parts);
    weights.insert(*seen.begin());
  }
  EXPECT_EQ(weights.size(), 4);
}

TEST(TrioPrivacy, EachRecoveryTermAloneSaysNothingOfItsShare) {
  for (const std::size_t survivor : {server_a, server_c}) {
    Words term(4096, 5);
    to_recovery_term(survivor, server_b, term, {test::seed_from(1), 0, 0});
    EXPECT_TRUE(all_bytes_look_uniform(term));
  }
}

}  // namespace
}  // namespace fetool::trio
