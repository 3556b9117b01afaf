#include <algorithm>
#include <bitset>
#include <random>
#include <set>

#include "core/schemes/ot/blocks.hpp"
#include "support/support.hpp"
#include "support/transfers.hpp"

namespace fetool::ot {
namespace {

using test::seed_from;

const Digest context{1};

std::vector<Block> random_blocks(std::size_t count, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<Block> blocks(count);
  std::ranges::generate(blocks, [&] { return Block{random(), random()}; });
  return blocks;
}

// Long multiplication and long division, a bit at a time.
Block field_product(Block a, Block b) {
  std::bitset<256> product;
  for (std::size_t i = 0; i < 128; ++i) {
    for (std::size_t j = 0; j < 128; ++j) {
      product[i + j] = product[i + j] != ((bit_of(a, i) & bit_of(b, j)) != 0);
    }
  }
  for (std::size_t top = 255; top >= 128; --top) {
    for (const std::size_t term : {0, 1, 2, 7}) {
      product[top - 128 + term] = product[top - 128 + term] != product[top];
    }
  }
  const std::bitset<256> word(~0ULL);
  return {(product & word).to_ullong(), (product >> 64 & word).to_ullong()};
}

// How many of the receiver's keys the sender has for that choice, and for the other.
std::pair<std::size_t, std::size_t> keys_in_common(const Transfers& sent, const Transfers& received,
                                                   std::span<const Block> choices) {
  std::array<std::size_t, 2> counts{};
  for (std::size_t block = 0; block < choices.size(); ++block) {
    for (std::size_t lane = 0; lane < block_lanes; ++lane) {
      for (const std::size_t side : {0, 1}) {
        counts[side ^ bit_of(choices[block], lane)] +=
            sent.keys[side][block][lane] == received.keys[0][block][lane] ? 1 : 0;
      }
    }
  }
  return {counts[0], counts[1]};
}

std::vector<std::uint64_t> copy_of(std::span<const std::uint64_t> pads) {
  return {pads.begin(), pads.end()};
}

TEST(OtBlocks, TransposeMovesEachBit) {
  kernels::AesBatch before{};
  std::ranges::copy(random_blocks(128, 1), before.begin());
  kernels::AesBatch after = before;
  transpose(after);
  for (std::size_t row = 0; row < 128; ++row) {
    for (std::size_t column = 0; column < 128; ++column) {
      ASSERT_EQ(bit_of(after[row], column), bit_of(before[column], row));
    }
  }
}

TEST(OtBlocks, ColumnHashIsASumOfProductsInTheField) {
  const std::vector<Block> challenge = random_blocks(9, 2);
  const std::vector<Block> column = random_blocks(10, 3);
  Block expected = column.back();
  for (std::size_t j = 0; j < challenge.size(); ++j) {
    expected = expected ^ field_product(challenge[j], column[j]);
  }
  EXPECT_EQ(ColumnHash(challenge)(column.data()), expected);
  EXPECT_EQ(field_product({2, 0}, {0, 1ULL << 63}), (Block{0x87, 0}));
}

TEST(OtBase, TheReceiverGetsTheKeysThatItChose) {
  const BaseReceiver receiver(seed_from(1), context);
  const BaseSent sent = send_base(receiver.open(), seed_from(2), context);
  const BaseKeys keys = receiver.finish(sent.answer);
  std::size_t ones = 0;
  for (std::size_t i = 0; i < base_count; ++i) {
    const std::size_t choice = bit_of(receiver.choices(), i);
    EXPECT_EQ(keys[i], sent.keys[choice][i]);
    EXPECT_NE(keys[i], sent.keys[1 - choice][i]);
    ones += choice;
  }
  EXPECT_NEAR(static_cast<double>(ones), 64, 25);
  EXPECT_NE(BaseReceiver(seed_from(1), Digest{2}).finish(sent.answer)[0], keys[0]);
}

// Two equal keys would leave the choices bare in the matrix.
TEST(OtBase, RepeatedPointsGiveDifferentKeys) {
  Opening opening = BaseReceiver(seed_from(1), context).open();
  opening.fill({opening[0][0], opening[0][0]});
  const BaseSent sent = send_base(opening, seed_from(2), context);
  std::set<Seed> distinct(sent.keys[0].begin(), sent.keys[0].end());
  distinct.insert(sent.keys[1].begin(), sent.keys[1].end());
  EXPECT_EQ(distinct.size(), 2 * base_count);
}

TEST(OtBase, RefusesWhatIsNoPoint) {
  const BaseReceiver receiver(seed_from(1), context);
  Opening opening = receiver.open();
  EXPECT_TRUE(is_proper(opening[5][1]));
  for (const Point& bad : {Point{}, Point{1}}) {
    EXPECT_FALSE(is_proper(bad));
    test::expect_error(Failure::bad_input, "impossible point", [&] { receiver.finish(bad); });
  }
  opening[5][1] = Point{1};
  test::expect_error(Failure::bad_input, "impossible point",
                     [&] { send_base(opening, seed_from(2), context); });
}

TEST(OtExtension, TheReceiverGetsTheKeysThatItChose) {
  const std::vector<Block> choices = random_blocks(3, 4);
  const Requested made =
      request_transfers(BaseReceiver(seed_from(1), context).open(), choices, seed_from(2), context);
  const Transfers sent = send_transfers(made.request, seed_from(1), context);
  EXPECT_EQ(sent.digest, made.digest);
  test::for_each_isa([&] {
    EXPECT_EQ(keys_in_common(sent, receive_transfers(made.kept, 3, made.digest), choices),
              std::pair(3 * block_lanes, std::size_t{0}));
  });
}

TEST(OtExtension, TheCheckHidesChoicesThatAreAllZero) {
  const Opening opening = BaseReceiver(seed_from(1), context).open();
  const std::vector<Block> zeros(2);
  EXPECT_NE(request_transfers(opening, zeros, seed_from(2), context).request.choice_hash,
            request_transfers(opening, zeros, seed_from(3), context).request.choice_hash);
}

// This is why a seed serves one request.
TEST(OtExtension, AnInconsistentColumnIsAGuessAtOneBitOfTheSecret) {
  const BaseReceiver base(seed_from(1), context);
  const Opening opening = base.open();
  const std::vector<Block> choices = random_blocks(2, 5);
  std::set<std::uint64_t> seen;
  for (const std::size_t column : {0, 1, 2, 64, 126, 127}) {
    const Requested made = test::inconsistent_request(opening, choices, context, {&column, 1});
    const auto [chosen, others] =
        keys_in_common(send_transfers(made.request, seed_from(1), context),
                       receive_transfers(made.kept, 2, made.digest), choices);
    EXPECT_EQ(chosen, bit_of(base.choices(), column) == 0 ? 2 * block_lanes : 0) << column;
    EXPECT_EQ(others, 0);
    seen.insert(bit_of(base.choices(), column));
  }
  EXPECT_EQ(seen.size(), 2);
}

TEST(OtExtension, AnyChangeToTheCheckLeavesNoKey) {
  const std::vector<Block> choices = random_blocks(1, 6);
  const Requested made =
      request_transfers(BaseReceiver(seed_from(1), context).open(), choices, seed_from(2), context);
  std::array changed{made.request, made.request, made.request};
  changed[0].choice_hash.high ^= 1;
  changed[1].column_hashes.back().high ^= 1ULL << 63;
  changed[2].matrix.back().low ^= 1;
  for (const Request& request : changed) {
    const Transfers sent = send_transfers(request, seed_from(1), context);
    EXPECT_NE(sent.digest, made.digest);
    EXPECT_EQ(keys_in_common(sent, receive_transfers(made.kept, 1, sent.digest), choices).first, 0);
  }
}

TEST(OtPads, TheReceiverHasThePadOfItsOptionAlone) {
  Plan plan;
  plan.add(130, 3);
  plan.add(5, 2);
  plan.add(40, 33);
  std::mt19937 random(7);
  std::vector<std::uint32_t> choices;
  for (const Batch& batch : plan.batches) {
    std::generate_n(std::back_inserter(choices), batch.count,
                    [&] { return static_cast<std::uint32_t>(random() % batch.options); });
  }
  const test::BothEnds ends(plan, choices);
  constexpr std::size_t words = 3;
  std::set<std::uint64_t> distinct;
  std::size_t made = 0;
  for (const Batch& batch : plan.batches) {
    for (const std::uint16_t message : {std::uint16_t{0}, std::uint16_t{1}}) {
      const auto chosen = std::span(choices).subspan(batch.first, batch.count);
      const auto own = copy_of(Pads(ends.received, batch, message, words).of_choices(chosen));
      Pads offered(ends.sent, batch, message, words);
      for (std::uint32_t option = 0; option < batch.options; ++option) {
        const auto pads = offered.of_option(option);
        for (std::size_t i = 0; i < pads.size(); ++i, ++made) {
          ASSERT_EQ(pads[i] == own[i], chosen[i / words] == option);
          distinct.insert(pads[i]);
        }
      }
    }
  }
  EXPECT_EQ(distinct.size(), made);
}

// Without the option in the tweak the four add up to 0, and the fourth would open the other three.
TEST(OtPads, ThePadsOfFourOptionsAreUnrelated) {
  Plan plan;
  plan.add(100, 4);
  const test::BothEnds ends(plan, std::vector<std::uint32_t>(100, 3));
  Pads pads(ends.sent, plan.batches[0], 0, 2);
  std::vector<std::uint64_t> sum(200);
  for (std::uint32_t option = 0; option < 4; ++option) {
    std::ranges::transform(sum, pads.of_option(option), sum.begin(), std::bit_xor());
  }
  EXPECT_EQ(std::set(sum.begin(), sum.end()).size(), sum.size());
}

// A receiver can make the sender's rows equal, by its matrix.
TEST(OtPads, EqualKeysGiveDifferentPadsAtEachIndexAndForEachRequest) {
  Plan plan;
  plan.add(256, 2);
  Transfers equal{{}, {SecretBuffer<Lanes>(2, Lanes{}), SecretBuffer<Lanes>(2, Lanes{})}};
  std::set<std::uint64_t> distinct;
  for (const Digest& digest : {Digest{1}, Digest{2}}) {
    equal.digest = digest;
    for (const Batch& batch : plan.batches) {
      const auto pads = copy_of(Pads(equal, batch, 0, 4).of_option(0));
      distinct.insert(pads.begin(), pads.end());
    }
  }
  EXPECT_EQ(distinct.size(), 2 * 256 * 4);
}

}  // namespace
}  // namespace fetool::ot
