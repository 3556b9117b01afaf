#include "core/store/logins.hpp"

#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::store {
namespace {

using namespace std::chrono_literals;

class Server : public ::testing::Test {
 protected:
  Server() {
    database.run_script("PRAGMA synchronous = OFF");
    enrol("alice");
  }

  Tag enrol(const std::string& id, bool replace = false) const {
    const Tag tag = fresh_tag();
    people.add({id, tag, {{tag, SecretBytes(5000, 'r')}}}, replace);
    return tag;
  }
  Logins at(std::chrono::milliseconds time, LoginPolicy policy = {}) const {
    return {database, policy, Time(time)};
  }
  void fail(int times, std::chrono::milliseconds time) const {
    for (int i = 0; i < times; ++i) {
      at(time).record_attempt("alice", false);
    }
  }
  void expect_locked_until(std::chrono::milliseconds end) const {
    test::expect_error(Failure::refused, "for another 1 s",
                       [&] { at(end - 1ms).issue_challenge("alice"); });
    EXPECT_NO_THROW(at(end).issue_challenge("alice"));
  }
  // How much of the file this process reads to find one person and open a challenge.
  std::int64_t bytes_read_by_a_login() const {
    const auto bytes_read = [] { return std::stoll(test::read_file("/proc/self/io").substr(6)); };
    const std::int64_t before = bytes_read();
    const Database fresh(database.path(), party_schema(), Database::Opening::existing);
    const Transaction transaction(fresh);
    People(fresh, test::seed_from(1)).find("person 50");
    Logins(fresh, {}).issue_challenge("person 50");
    return bytes_read() - before;
  }

  test::TempFolder folder;
  Database database{folder / "state.db", party_schema(), Database::Opening::or_create};
  People people{database, test::seed_from(1)};
};

TEST_F(Server, AChallengeWorksOnceAndUntilItExpires) {
  const Tag first = at(0s).issue_challenge("alice");
  const Tag second = at(0s).issue_challenge("alice");
  EXPECT_EQ(at(120s - 1ms).redeem_challenge(first), "alice");
  test::expect_error(Failure::refused, "used", [&] { at(1s).redeem_challenge(first); });
  test::expect_error(Failure::refused, "has expired", [&] { at(120s).redeem_challenge(second); });
}

TEST_F(Server, ReplacingOrRemovingWithdrawsChallenges) {
  const Tag before_replacing = at(0s).issue_challenge("alice");
  enrol("alice", true);
  test::expect_error(Failure::refused, "withdrawn",
                     [&] { at(0s).redeem_challenge(before_replacing); });
  const Tag before_removing = at(0s).issue_challenge("alice");
  people.remove("alice");
  test::expect_error(Failure::refused, "withdrawn",
                     [&] { at(0s).redeem_challenge(before_removing); });
}

TEST_F(Server, LocksDoubleFromThirtySecondsWithNoCeiling) {
  fail(4, 0s);
  const Tag hoarded = at(0s).issue_challenge("alice");
  fail(1, 0s);
  test::expect_error(Failure::refused, "locked", [&] { at(1s).redeem_challenge(hoarded); });
  expect_locked_until(30s);
  fail(1, 30s);
  expect_locked_until(90s);
  auto time = 90s;
  for (auto wait = 120s; wait < 24h * 365; wait *= 2) {  // 19 more failures.
    fail(1, time);
    expect_locked_until(time += wait);
  }
  fail(74, 0s);
  test::expect_error(Failure::refused, "for another", [&] { at(10000h).issue_challenge("alice"); });
  fail(1, 2h);
  test::expect_error(Failure::refused, "100 failed", [&] { at(10000h).issue_challenge("alice"); });
  EXPECT_NO_THROW(at(2h, {.max_attempts = 0}).issue_challenge("alice"));
  at(2h).unlock("alice");
  EXPECT_NO_THROW(at(2h).issue_challenge("alice"));
}

TEST_F(Server, ASuccessResetsTheCount) {
  fail(4, 0s);
  at(0s).record_attempt("alice", true);
  fail(4, 0s);
  EXPECT_NO_THROW(at(0s).issue_challenge("alice"));
}

TEST_F(Server, ARemovedRecordLeavesNoTraceInTheFile) {
  enrol("a very particular person");
  fail(1, 0s);
  Query row = database.query("SELECT record FROM people WHERE id LIKE 'a very%'");
  ASSERT_TRUE(row.next());
  const std::string stored = row.text(0);
  row.next();
  const std::vector<std::string> traces{"particular", stored.substr(0, 32),
                                        stored.substr(4900, 32)};
  for (const std::string& trace : traces) {
    ASSERT_NE(test::read_file(database.path()).find(trace), std::string::npos);
  }
  people.remove("a very particular person");
  for (const std::string& trace : traces) {
    EXPECT_EQ(test::read_file(database.path()).find(trace), std::string::npos);
  }
}

TEST_F(Server, RecordsAreEncryptedAndBoundToTheirIds) {
  EXPECT_EQ(people.find("alice").samples.at(0).record, SecretBytes(5000, 'r'));
  EXPECT_EQ(test::read_file(database.path()).find("rrrrrrrr"), std::string::npos);
  database.run("UPDATE people SET id = 'mallory'");
  test::expect_error(Failure::bad_input, "damaged", [&] { people.find("mallory"); });
}

TEST_F(Server, AnEnrolmentCannotComeBack) {
  const Tag tag = enrol("bob");
  people.remove("bob");
  test::expect_error(Failure::refused, "used before",
                     [&] { people.add({"bob", tag, {{tag}}}, true); });
}

TEST_F(Server, ALoginReadsAboutAsMuchAmongAHundredThousandAsAmongAHundred) {
  if (test::read_file("/proc/self/io").empty()) {
    GTEST_SKIP() << "this kernel does not count a process's reads";
  }
  for (int i = 0; i < 100; ++i) {
    enrol("person " + std::to_string(i));
  }
  const std::int64_t among_few = bytes_read_by_a_login();
  database.run(
      "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
      "INSERT INTO people SELECT 'person ' || i, randomblob(16), zeroblob(200), 1 FROM n");
  database.run_script(
      "INSERT INTO failures SELECT id, 1, 0 FROM people WHERE rowid > 200;"
      "INSERT INTO query_counts SELECT id, 1, 0, 1 FROM people;"
      "INSERT INTO unsettled SELECT enrolment, id, 'door', 1 FROM people");
  EXPECT_LT(bytes_read_by_a_login(), among_few * 3 / 2);
}

}  // namespace
}  // namespace fetool::store
