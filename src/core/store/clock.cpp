#include "core/store/clock.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace fetool::store {
namespace {

// Far beyond any date, and small enough to add.
constexpr std::int64_t most_milliseconds = std::int64_t{1} << 60;

std::chrono::milliseconds time_between(const Clocks& earlier, const Clocks& later) {
  if (!later.boot.empty() && later.boot == earlier.boot && later.uptime >= earlier.uptime) {
    return later.uptime - earlier.uptime;
  }
  // Only the wall clock spans two boots. If it has gone back, it is wrong by at least that much,
  // and too long a gap is the safe guess: it ends challenges rather than stretching them.
  const auto by_wall = std::chrono::abs(later.wall - earlier.wall);
  // Another host may have been up since long before it shared or received the store.
  const bool rebooted = later.host == earlier.host && later.boot != earlier.boot;
  return rebooted && !earlier.boot.empty() ? std::max(by_wall, later.uptime) : by_wall;
}

}  // namespace

Clocks read_clocks() {
  Clocks clocks{std::max(
      Time(), std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()))};
  // See proc(5). Both come straight from the kernel, so they are of the same boot.
  if (double seconds = 0; std::ifstream("/proc/uptime") >> seconds) {
    clocks.uptime = std::chrono::milliseconds(std::llround(seconds * 1000));
    std::ifstream("/proc/sys/kernel/random/boot_id") >> clocks.boot;
  }
  std::ifstream("/proc/sys/kernel/hostname") >> clocks.host;
  return clocks;
}

Time peek_time(const Database& database, const Clocks& clocks) {
  Time time = clocks.wall;
  if (Query row = database.query("SELECT time, wall, uptime, boot, host FROM clock"); row.next()) {
    const auto span = [&](int column) {
      return std::chrono::milliseconds(row.count(column, most_milliseconds));
    };
    const Clocks last{Time(span(1)), span(2), row.text(3), row.text(4)};
    // The wall clock counts too, as uptime stands still in a virtual machine that is paused.
    time = std::max(time, Time(span(0)) + time_between(last, clocks));
  }
  return time;
}

Time now(const Database& database, const Clocks& clocks) {
  const Time time = peek_time(database, clocks);
  database.run(
      "REPLACE INTO clock (rowid, time, wall, uptime, boot, host) VALUES (1, ?, ?, ?, ?, ?)",
      milliseconds_of(time), milliseconds_of(clocks.wall), clocks.uptime.count(), clocks.boot,
      clocks.host);
  return time;
}

}  // namespace fetool::store
