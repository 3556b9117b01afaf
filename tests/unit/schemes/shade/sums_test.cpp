#include "core/schemes/shade/sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/schemes/shade/code_table.hpp"
#include "core/schemes/shade/field.hpp"
#include "core/schemes/shade/vector_table.hpp"
#include "support/support.hpp"
#include "support/transfers.hpp"

namespace fetool::shade {
namespace {

using embedding::Metric;
using test::seed_from;

const Seed alpha_seed = seed_from(10);
const Seed token_seed = seed_from(11);
const Seed mask_seed = seed_from(12);

// A login up to the device's sum, which a test may then alter.
struct Summed {
  Summed(const Table& kind, const Share& whole, const Choices& choices)
      : table(kind), server(kind.server_share(whole, token_seed)) {
    const test::BothEnds ends(table.plan, choices);
    offer = make_offer(table, server, ends.sent, 3, mask_seed);
    masked = add_up(table, table.token_share(token_seed), ends.received, 3, choices, offer);
  }

  std::optional<Counters> open() const { return open_sum(table, server, 3, mask_seed, masked); }

  const Table& table;
  Share server;
  Offer offer;
  Words masked;
};

// The same sum with no transfers and no shares, for tests of many templates.
Counters plain_sum(const Table& table, const Share& whole, const Choices& choices) {
  Words sum(table.format.words(), 0);
  table.write_constant(whole, sum);
  for (const ot::Batch& batch : table.plan.batches) {
    for (std::size_t i = batch.first; i < batch.first + batch.count; ++i) {
      Words row(sum.size(), 0);
      table.write_rows(whole, {i, 1, batch.options}, choices[i], row);
      table.format.add(sum, row);
    }
  }
  return table.format.lift(sum);
}

iris::Template random_code(std::size_t bits, unsigned seed) {
  std::mt19937 random(seed);
  iris::Template eye;
  for (std::size_t i = 0; i < bits; ++i) {
    eye.code.push_back(random() % 2);
    eye.mask.push_back(random() % 5 == 0 ? 0 : 1);
  }
  return eye;
}

VectorTable table_for(Metric metric, double threshold, std::size_t length) {
  return VectorTable(embedding::choose_quantiser({metric, threshold}, length, {}, {}));
}

using Integers = std::vector<std::int64_t>;

std::int64_t dot_of(const Integers& a, const Integers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), std::int64_t{0});
}

TEST(ShadeField, AgreesWithRemainders) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> words{0, 1, field::prime - 1, field::prime, field::prime + 1, ~0ULL};
  std::generate_n(std::back_inserter(words), 30, std::ref(random));
  for (const std::uint64_t first : words) {
    const std::uint64_t a = field::reduce(first);
    ASSERT_EQ(a, first % field::prime);
    EXPECT_EQ(field::add(a, field::of_signed(-static_cast<std::int64_t>(a))), 0);
    for (const std::uint64_t second : words) {
      const std::uint64_t b = second % field::prime;
      EXPECT_EQ(field::add(a, b), (a + b) % field::prime);
      EXPECT_EQ(field::subtract(field::add(a, b), b), a);
      EXPECT_TRUE(field::multiply(a, b) == Uint128{a} * b % field::prime);
    }
  }
}

TEST(ShadeCodes, CountsAreThoseOfEachRotation) {
  const std::vector<std::pair<iris::Shape, std::size_t>> cases{
      {{1, 1, 1}, 0}, {{3, 7, 3}, 3}, {{2, 10, 1}, 5}, {{8, 128, 2}, 7}};
  for (const auto& [shape, shifts] : cases) {
    const CodeTable table(shape, shifts);
    const iris::Template enrolled = random_code(shape.bits(), 1);
    const iris::Template live = random_code(shape.bits(), 2);
    const auto found =
        table.compare(Summed(table, table.tabulate(enrolled, alpha_seed), CodeTable::choose(live))
                          .open()
                          .value());
    ASSERT_EQ(found.size(), 2 * shifts + 1);
    for (std::size_t j = 0; j < found.size(); ++j) {
      const iris::Template turned = rotate(live, shape, static_cast<std::int64_t>(j - shifts));
      iris::Comparison expected;
      for (std::size_t i = 0; i < shape.bits(); ++i) {
        expected.overlap += enrolled.mask[i] & turned.mask[i];
        expected.differing +=
            enrolled.mask[i] & turned.mask[i] & (enrolled.code[i] ^ turned.code[i]);
      }
      EXPECT_EQ(found[j].overlap, expected.overlap);
      EXPECT_EQ(found[j].differing, expected.differing);
    }
  }
}

TEST(ShadeCodes, ACodeThatAgreesEverywhereWrapsNoCounter) {
  for (const std::size_t bits : {32767, 32768, 65536}) {
    const CodeTable table({1, bits, 1}, 0);
    const iris::Template eye{SecretBytes(bits, 1), SecretBytes(bits, 1)};
    EXPECT_THAT(
        Summed(table, table.tabulate(eye, alpha_seed), CodeTable::choose(eye)).open().value(),
        testing::ElementsAre(bits, 0));
  }
}

TEST(ShadeCodes, EveryInstructionSetMakesTheSameOffer) {
  const CodeTable table({2, 70, 2}, 2);
  const iris::Template eye = random_code(280, 3);
  std::optional<Offer> first;
  test::for_each_isa([&] {
    const Summed login(table, table.tabulate(eye, alpha_seed), CodeTable::choose(eye));
    EXPECT_EQ(login.offer, first.value_or(login.offer));
    first = login.offer;
  });
}

TEST(ShadeCodes, NoChangeToASumOpens) {
  const CodeTable table({2, 16, 2}, 1);
  Summed login(table, table.tabulate(random_code(64, 1), alpha_seed),
               CodeTable::choose(random_code(64, 2)));
  const Counters honest = login.open().value();
  const std::size_t counter_bits = 16 * table.format.counters();
  for (std::size_t bit = 0; bit < 64 * login.masked.size(); ++bit) {
    login.masked[bit / 64] ^= 1ULL << bit % 64;
    // The lanes that fill the last word of counters are never read.
    const bool is_unread = bit >= counter_bits && bit / 64 + 1 < login.masked.size();
    EXPECT_EQ(login.open(), is_unread ? std::optional(honest) : std::nullopt) << bit;
    login.masked[bit / 64] ^= 1ULL << bit % 64;
  }
}

// Neither share, nor what the device is sent, has any trace of a code that is all zeros.
TEST(ShadeCodes, SharesAndOffersLookUniform) {
  const CodeTable table({8, 128, 2}, 1);
  const iris::Template blank{SecretBytes(2048, 0), SecretBytes(2048, 1)};
  const Summed login(table, table.tabulate(blank, alpha_seed), CodeTable::choose(blank));
  const auto expect_even_bits = [](WordView words, std::size_t bits) {
    for (std::size_t bit = 0; bit < bits; ++bit) {
      const auto ones =
          std::ranges::count_if(words, [&](auto word) { return (word >> bit & 1) != 0; });
      const auto count = static_cast<double>(words.size());
      EXPECT_NEAR(static_cast<double>(ones), count / 2, 2.5 * std::sqrt(count)) << bit;
    }
  };
  expect_even_bits(login.server.cells, 64);
  expect_even_bits(login.server.tags, 61);
  expect_even_bits(login.offer, 61);
}

TEST(ShadeVectors, CountersAreThoseOfWholeNumbers) {
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    constexpr std::size_t length = 131;
    const VectorTable table = table_for(metric, 0.6, length);
    const std::int64_t most = table.largest_entry();
    std::mt19937 random(4);
    Integers x{most, -most, 0, 1, -1, most - 1, 1 - most};
    Integers y(length);
    std::generate_n(std::back_inserter(x), length - x.size(),
                    [&] { return std::uniform_int_distribution(-most, most)(random); });
    std::ranges::generate(y, [&] { return std::uniform_int_distribution(-99, 99)(random); });
    const Counters expected = metric == Metric::cosine
                                  ? Counters{dot_of(x, y), dot_of(x, x)}
                                  : Counters{dot_of(x, x) - 2 * dot_of(x, y) + dot_of(y, y)};
    EXPECT_EQ(Summed(table, table.tabulate(y, alpha_seed), table.choose(x)).open(), expected);
  }
}

TEST(ShadeVectors, EveryValueOfAnEntryHasItsSquare) {
  const VectorTable table = table_for(Metric::euclidean, 0.544, 1);
  const Share whole = table.tabulate(Integers{-7}, alpha_seed);
  for (std::int64_t x = -table.largest_entry(); x <= table.largest_entry(); ++x) {
    const Choices choices = table.choose(Integers{x});
    for (const ot::Batch& batch : table.plan.batches) {
      ASSERT_LT(choices[batch.first], batch.options) << x;
    }
    ASSERT_EQ(plain_sum(table, whole, choices)[0], (x + 7) * (x + 7));
  }
}

TEST(ShadeVectors, TheLongestChoicesWrapNoCounter) {
  constexpr std::size_t length = embedding::most_length;
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    const VectorTable table = table_for(metric, 0.6, length);
    const double entry = (metric == Metric::cosine ? 1 : 2.39) / 64;
    const Share whole = table.tabulate(std::vector(length, -entry), alpha_seed);
    Choices choices(3 * length);
    for (const ot::Batch& batch : table.plan.batches) {
      std::fill_n(&choices[batch.first], batch.count, batch.options - 1);
    }
    const Counters sum = plain_sum(table, whole, choices);
    const auto longest =
        static_cast<std::int64_t>(length) * table.largest_entry() * table.largest_entry();
    EXPECT_GE(sum.back(), longest);
    EXPECT_LE(std::abs(sum.front()), table.format.largest());
    EXPECT_LE(sum.back(), table.format.largest());
    if (metric == Metric::cosine) {
      EXPECT_NEAR(table.score(sum).value(), -1, 0.001);
    }
  }
}

// One large entry sets the step, and coarse steps would round all the others to 0.
TEST(ShadeVectors, ScoresHoldForSpikySparseAndBinaryVectors) {
  constexpr std::size_t length = 2048;
  std::vector<std::vector<double>> vectors(4, std::vector<double>(length));
  for (std::size_t i = 0; i < length; ++i) {
    vectors[0][i] = i == 0 ? 0.9 : 0.0008;
    vectors[1][i] = i == 0 ? 0.7 : 0.011;
    vectors[2][i] = i % 100 == 0 ? 0.2 : 0;
    vectors[3][i] = i % 3 == 0 ? -0.02 : 0.02;
  }
  for (const Metric metric : {Metric::cosine, Metric::euclidean}) {
    const VectorTable table = table_for(metric, 0.6, length);
    for (const auto& enrolled : vectors) {
      const Share whole = table.tabulate(enrolled, alpha_seed);
      for (const auto& live : vectors) {
        EXPECT_NEAR(table.score(plain_sum(table, whole, table.choose(live))).value(),
                    embedding::score(metric, enrolled, live), 0.01);
      }
    }
  }
}

TEST(ShadeVectors, AVectorOfZerosHasNoCosine) {
  const VectorTable table = table_for(Metric::cosine, 0.6, 2);
  const Summed login(table, table.tabulate(std::array{1.0, 2.0}, alpha_seed),
                     table.choose(Integers{0, 0}));
  EXPECT_EQ(table.score(login.open().value()), std::nullopt);
}

// A smaller c understates the length, and would raise a cosine at will.
TEST(ShadeVectors, DigitsThatAreNoNumberDoNotOpen) {
  const VectorTable table = table_for(Metric::cosine, 0.6, 2);
  const Share whole = table.tabulate(std::array{1.0, 2.0}, alpha_seed);
  const Choices honest = table.choose(Integers{300, 300});
  Choices shorter = honest;
  --shorter[4];
  EXPECT_GT(table.score(plain_sum(table, whole, shorter)),
            table.score(plain_sum(table, whole, honest)));
  EXPECT_EQ(Summed(table, whole, shorter).open(), std::nullopt);
  ++shorter[5];  // Nor can one entry make up for another.
  EXPECT_EQ(Summed(table, whole, shorter).open(), std::nullopt);
}

TEST(ShadeVectors, ACounterThatIsOffByThePrimeDoesNotOpen) {
  const VectorTable table = table_for(Metric::euclidean, 0.544, 512);
  ASSERT_EQ(table.format.lane_bytes(), 8);
  Summed login(table, table.tabulate(Integers(512, 100), alpha_seed),
               table.choose(Integers(512, -100)));
  ASSERT_TRUE(login.open());
  login.masked[0] -= field::prime;
  EXPECT_EQ(login.open(), std::nullopt);
}

}  // namespace
}  // namespace fetool::shade
