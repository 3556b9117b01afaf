#include "core/store/queries.hpp"

#include "support/support.hpp"

namespace fetool::store {
namespace {

using namespace std::chrono_literals;

class QueriesTest : public ::testing::Test {
 protected:
  QueriesTest() { People(database, Seed()).add({"alice", Tag(), {{Tag()}}}, false); }

  AnsweredQueries server() const { return {database, policy, hourly_limit, now}; }
  SentQueries device() const { return {database, policy, now}; }

  Tag ask() const {
    const Tag query = fresh_tag();
    server().admit(server().issue_challenge("alice"), query, "door");
    return query;
  }

  void expect_refused(std::string_view cause) const {
    test::expect_error(Failure::refused, cause, [&] { ask(); });
  }

  test::TempFolder folder;
  Database database{folder / "state.db", party_schema(), Database::Opening::or_create};
  LoginPolicy policy{3, 120s};
  std::int64_t hourly_limit = 0;
  Time now{1000h};
};

TEST_F(QueriesTest, AQueryIsAFailureUntilItsOwnDeviceSaysOtherwise) {
  ask();
  ask();
  const Tag third = ask();
  expect_refused("locked out");
  server().settle({third, true}, "another door");
  expect_refused("locked out");
  server().settle({third, true}, "door");
  ask();
}

TEST_F(QueriesTest, ALateOrRepeatedSuccessForgivesNothingAfterIt) {
  const Tag first = ask();
  ask();
  ask();
  server().settle({first, true}, "door");
  ask();
  server().settle({first, true}, "door");
  expect_refused("after 3 failed attempts");
}

TEST_F(QueriesTest, TheLimitLastsAnHour) {
  policy.max_attempts = 0;
  hourly_limit = 2;
  for (int hour = 0; hour < 2; ++hour) {
    const Tag spare = server().issue_challenge("alice");
    ask();
    now += 1min;
    ask();
    test::expect_error(Failure::refused, "in an hour",
                       [&] { server().admit(spare, fresh_tag(), "door"); });
    now += 58min;
    expect_refused("due in 60 s");
    now += 1min;
  }
}

TEST_F(QueriesTest, ReportsThatNeverComeAreForgotten) {
  policy.max_attempts = 0;
  database.run_script("PRAGMA synchronous = OFF");
  for (int i = 0; i < 130; ++i) {
    ask();
  }
  EXPECT_EQ(database.integer("SELECT count(*) FROM unsettled"), 100);
  EXPECT_EQ(database.integer("SELECT count FROM failures"), 130);
}

TEST_F(QueriesTest, AQueryStaysStaleOnceAnotherImageHasClaimedItsId) {
  const std::array queries{fresh_tag(), fresh_tag(), fresh_tag(), fresh_tag()};
  device().send(queries[0], "alice", bytes_of("her face"));
  device().send(queries[1], "bob", bytes_of("his face"));
  EXPECT_FALSE(device().is_stale(queries[0]));
  device().send(queries[2], "alice", bytes_of("a stranger"));
  EXPECT_FALSE(device().is_stale(queries[2]));
  device().decide({queries[2], false});
  device().send(queries[3], "bob", bytes_of("his face"));
  device().decide({queries[3], true});  // So the stranger's query is forgotten.
  EXPECT_TRUE(device().is_stale(queries[0]));
  EXPECT_FALSE(device().is_stale(queries[1]));
}

TEST_F(QueriesTest, ADeviceRepeatsAVerdictUntilItIsHeard) {
  const std::array queries{fresh_tag(), fresh_tag(), fresh_tag(), fresh_tag()};
  EXPECT_TRUE(device().send(queries[0], "alice", {}).empty());
  EXPECT_EQ(device().id_awaiting(queries[0]), "alice");
  device().decide({queries[0], true});
  test::expect_error(Failure::refused, "used already", [&] { device().id_awaiting(queries[0]); });

  EXPECT_EQ(device().send(queries[1], "bob", {}).size(), 1);  // This one is lost.
  now += 120s;
  test::expect_error(Failure::refused, "expired", [&] { device().id_awaiting(queries[1]); });
  const Report repeated = device().send(queries[2], "bob", {}).at(0);
  EXPECT_TRUE(repeated.query == queries[0] && repeated.matched);

  device().decide({queries[2], false});
  const std::vector<Report> reports = device().send(queries[3], "bob", {});
  ASSERT_EQ(reports.size(), 1);
  EXPECT_TRUE(reports[0].query == queries[2] && !reports[0].matched);
}

}  // namespace
}  // namespace fetool::store
