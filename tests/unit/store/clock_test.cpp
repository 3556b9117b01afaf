#include "core/store/clock.hpp"

#include "support/support.hpp"

namespace fetool::store {
namespace {

using namespace std::chrono_literals;

class StoreClock : public ::testing::Test {
 protected:
  StoreClock() {
    database.run_script("PRAGMA synchronous = OFF");
    last = now(database, clocks);
  }

  // Lets time pass, and returns how much the store has counted since it was last asked.
  std::chrono::milliseconds counted_after(std::chrono::milliseconds wait) {
    clocks.wall += wait;
    clocks.uptime += wait;
    const Time before = std::exchange(last, now(database, clocks));
    return last - before;
  }
  void reboot(std::chrono::milliseconds downtime) {
    clocks = {clocks.wall + downtime, 0s, clocks.boot + " again", clocks.host};
  }

  test::TempFolder folder;
  Database database{folder / "state.db", party_schema(), Database::Opening::or_create};
  Clocks clocks{Time(500'000h), 100h, "a boot", "a host"};
  Time last;
};

TEST_F(StoreClock, IsTheWallClockWhileThatIsLeftAlone) {
  EXPECT_EQ(counted_after(7s), 7s);
  reboot(3h);
  EXPECT_EQ(counted_after(1min), 3h + 1min);
  EXPECT_EQ(last, clocks.wall);
}

TEST_F(StoreClock, IgnoresAClockThatIsSetBackAndThenPutRight) {
  clocks.wall -= 24h;
  EXPECT_EQ(counted_after(7s), 7s);
  EXPECT_EQ(counted_after(9s), 9s);
  clocks.wall += 24h;
  EXPECT_EQ(counted_after(5s), 5s);
}

TEST_F(StoreClock, RunsOnAfterAClockWasSetForwardAndBack) {
  clocks.wall += 9000h;
  EXPECT_EQ(counted_after(0s), 9000h);
  clocks.wall -= 9000h;
  EXPECT_EQ(counted_after(7s), 7s);
  reboot(3h);
  EXPECT_EQ(counted_after(1min), 3h + 1min);
}

TEST_F(StoreClock, CountsAtLeastTheUptimeAfterARebootThatLostTheTime) {
  reboot(-40s);
  EXPECT_EQ(counted_after(40s), 40s);
  reboot(-400'000h);
  EXPECT_GT(counted_after(40s), 1000h);
  EXPECT_EQ(counted_after(7s), 7s);
}

TEST_F(StoreClock, DoesNotCountAnotherHostsUptime) {
  clocks = {clocks.wall, 2000h, "another boot", "another host"};
  EXPECT_EQ(counted_after(7s), 7s);
}

TEST_F(StoreClock, NeverRunsBackwardsWithoutAnUptime) {
  clocks = {clocks.wall - 1h, 0s, "", ""};
  EXPECT_EQ(counted_after(0s), 1h);
  clocks.wall += 7s;
  EXPECT_EQ(counted_after(0s), 7s);
}

}  // namespace
}  // namespace fetool::store
