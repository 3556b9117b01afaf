#include "core/store/one_time_keys.hpp"

#include "support/files_in.hpp"
#include "support/support.hpp"

namespace fetool::store {
namespace {

class OneTimeKeysTest : public ::testing::Test {
 protected:
  OneTimeKeysTest() {
    database.run_script("PRAGMA synchronous = OFF");
    OneTimeKeys::create(database);
  }

  OneTimeKeys pool() const { return {database, setup}; }
  bool take(const PoolDeal& deal, KeyRange keys) const {
    OneTimeKeys open = pool();
    return open.take_deal(deal, [&] { open.add_piece(deal, keys, {}, bytes_of(deal.name)); });
  }
  // Each new answer is different.
  Bytes first(KeyRange keys, std::uint8_t input) {
    return pool().first_round(keys, {input}, [&] { return Bytes(1, ++answers); });
  }
  Bytes second(KeyRange keys, std::uint8_t first_input, std::uint8_t input) {
    return pool().second_round(keys, {first_input}, {input}, [&] { return Bytes(1, ++answers); });
  }
  std::string runs(KeyRange keys) const {
    std::string text;
    for (const PoolRun& run : pool().runs(keys)) {
      text += fmt::format("{}:{}-{} ", run.deal, run.keys.first, run.keys.end);
    }
    return text;
  }
  static void expect_refused(const std::function<void()>& work) {
    test::expect_error(Failure::refused, "have been used", work);
  }

  test::TempFolder folder;
  Database database{folder / "state.db", party_schema(), Database::Opening::or_create};
  fetool::Setup setup = fetool::Setup::with_fresh_id("test", Json::object());
  std::uint8_t answers = 0;
};

TEST_F(OneTimeKeysTest, EachRoundRepeatsItsAnswerAndRefusesAnyOtherInput) {
  expect_refused([&] { second({10, 20}, 1, 2); });
  const Bytes masked = first({10, 20}, 1);
  EXPECT_EQ(first({10, 20}, 1), masked);
  for (const KeyRange overlapping : {KeyRange{10, 20}, {0, 11}, {19, 30}, {12, 13}, {0, 30}}) {
    expect_refused([&] { first(overlapping, 2); });
  }
  expect_refused([&] { second({10, 20}, 2, 3); });
  expect_refused([&] { second({10, 21}, 1, 3); });
  const Bytes decided = second({10, 20}, 1, 3);
  EXPECT_EQ(second({10, 20}, 1, 3), decided);
  EXPECT_EQ(first({10, 20}, 1), masked);
  expect_refused([&] { second({10, 20}, 1, 4); });
  first({0, 10}, 2);
  first({20, 30}, 2);
  EXPECT_EQ(answers, 4);
}

TEST_F(OneTimeKeysTest, AnAnswerThatFailsBindsNothing) {
  test::expect_error(Failure::bad_input, "no", [&] {
    pool().first_round({0, 5}, {1}, []() -> Bytes { throw bad_input("no"); });
  });
  EXPECT_EQ(first({0, 5}, 2), Bytes(1, 1));
}

TEST_F(OneTimeKeysTest, SpentKeysAreDeletedAndTheirDealCannotBringThemBack) {
  EXPECT_TRUE(take({"a", 1}, {0, 10}));
  first({0, 4}, 1);
  EXPECT_EQ(OneTimeKeys::keys_left(database), 6);
  first({4, 10}, 1);
  second({4, 10}, 1, 1);
  EXPECT_EQ(runs({0, 4}), "a:0-4 ");
  second({0, 4}, 1, 1);
  EXPECT_FALSE(take({"a", 1}, {0, 10}));
  EXPECT_EQ(runs({0, 4}), "");
  EXPECT_TRUE(test::files_in(folder / "pool").empty());
}

TEST_F(OneTimeKeysTest, TheLaterDealCountsWhereTwoOverlap) {
  take({"b", 2}, {3, 6});
  take({"a", 1}, {0, 10});
  take({"c", 3}, {12, 15});
  EXPECT_EQ(runs({1, 14}), "a:1-3 b:3-6 a:6-10 ");
  EXPECT_EQ(OneTimeKeys::keys_left(database), 13);
}

TEST_F(OneTimeKeysTest, KeysOfForgottenExchangesStayUsed) {
  take({"a", 1}, {0, 2});
  for (std::int64_t key = 1; key <= OneTimeKeys::searches_kept + 1; ++key) {
    first({key, key + 1}, 1);
  }
  expect_refused([&] { first({0, 1}, 1); });
  expect_refused([&] { first({1, 2}, 1); });
  EXPECT_EQ(first({2, 3}, 1), Bytes(1, 2));
  EXPECT_EQ(runs({0, 2}), "");
}

TEST_F(OneTimeKeysTest, TheShardsOfASearchCountAsOneInAnyOrder) {
  constexpr std::int64_t shards = OneTimeKeys::searches_kept + 10;
  const auto part = [&](std::int64_t key, std::uint8_t input) {
    return pool().first_round({key, key + 1}, {input}, [&] { return Bytes(1, ++answers); }, 0);
  };
  const Bytes earliest = part(shards - 1, 1);
  for (std::int64_t key = shards - 2; key > 0; --key) {
    part(key, 1);
  }
  for (std::int64_t key = shards; key < shards + OneTimeKeys::searches_kept - 1; ++key) {
    first({key, key + 1}, 1);
  }
  part(0, 1);
  EXPECT_EQ(part(shards - 1, 1), earliest);
  expect_refused([&] { part(shards - 1, 2); });

  first({1000, 1001}, 1);
  expect_refused([&] { part(0, 1); });
  expect_refused([&] { part(shards - 1, 1); });
  EXPECT_EQ(database.integer("SELECT count(*) FROM parts"), 0);
}

TEST_F(OneTimeKeysTest, ASearchThatStartsInsideAnOlderOneNeverFreesItsKeys) {
  const auto part = [&](KeyRange keys) {
    pool().first_round(keys, {2}, [&] { return Bytes(1, ++answers); }, 50);
  };
  first({0, 100}, 1);
  part({120, 200});
  for (std::int64_t key = 200; key < 200 + OneTimeKeys::searches_kept - 1; ++key) {
    first({key, key + 1}, 1);
  }
  ASSERT_EQ(database.integer("SELECT first_key FROM oldest"), 50);
  expect_refused([&] { part({50, 120}); });
  expect_refused([&] { first({0, 100}, 1); });
}

}  // namespace
}  // namespace fetool::store
