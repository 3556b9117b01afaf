#include "core/store/freshness.hpp"

#include "core/base/error.hpp"
#include "core/store/copies.hpp"
#include "core/store/restores.hpp"

namespace fetool::store {
namespace {

constexpr const char* ask_again = "encrypt the probe again";
constexpr std::int64_t numbers_per_millisecond = 1000;

std::int64_t wall_seconds() {
  return std::chrono::floor<std::chrono::seconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace

Stamp Stamp::renewed() const {
  return {wall_seconds(), number, tag};
}

void Stamp::require_young(std::chrono::seconds lifetime) const {
  const std::int64_t wall = wall_seconds();
  if (made < wall - lifetime.count() || made > wall + lifetime.count()) {
    throw refusal("has expired: it was not made within {} s of now", lifetime.count())
        .with_hint(fmt::format("{}, and check that the parties' clocks agree", ask_again));
  }
}

std::int64_t Freshness::newest(const std::string& gate) const {
  return database_.integer("SELECT coalesce(max(newest), 0) FROM gates WHERE name = ?", gate);
}

void Freshness::note_number(const std::string& gate, std::int64_t number) const {
  database_.run(
      "INSERT INTO gates VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET newest = max(newest, ?2)",
      gate, number);
}

Stamp Freshness::issue(const std::string& gate) const {
  // Numbers follow the time, so they still rise after the gate is restored from a backup.
  const std::int64_t number = std::max(newest(gate) + 1, now_ * numbers_per_millisecond);
  note_number(gate, number);
  return {wall_seconds(), number, fresh_tag()};
}

void Freshness::take(const std::string& gate, const Stamp& stamp,
                     std::chrono::seconds lifetime) const {
  stamp.require_young(lifetime);
  use_up(gate, stamp, lifetime);
}

void Freshness::take_own(const std::string& gate, const Stamp& stamp,
                         std::chrono::seconds lifetime) const {
  if (stamp.number > newest(gate)) {
    throw refusal("answers a probe that this copy of {} did not make", gate).with_hint(ask_again);
  }
  if (std::chrono::milliseconds(now_ - stamp.number / numbers_per_millisecond) > lifetime) {
    throw refusal("has expired: its probe was made more than {} s ago", lifetime.count())
        .with_hint(ask_again);
  }
  use_up(gate, stamp, lifetime);
}

bool Freshness::is_first(const std::string& gate, const Tag& tag,
                         std::chrono::seconds lifetime) const {
  if (has_row(database_, "stamps", "gate = ?1 AND tag = ?2", gate, tag)) {
    return false;
  }
  forget_expired();
  database_.run("INSERT INTO stamps VALUES (?, ?, 0, ?)", gate, tag,
                now_ + std::chrono::milliseconds(lifetime).count());
  return true;
}

void Freshness::give_back(const std::string& gate, const Stamp& stamp) const {
  database_.run("DELETE FROM stamps WHERE gate = ? AND tag = ?", gate, stamp.tag);
}

bool Freshness::is_newest(const std::string& gate, const Stamp& stamp) const {
  return stamp.number >= newest(gate);
}

void Freshness::forget_expired() const {
  database_.run(
      "UPDATE gates SET forgotten = max(forgotten, old.number) FROM ("
      "  SELECT gate, max(number) AS number FROM stamps INDEXED BY stamps_by_expiry"
      "  WHERE expires < ? GROUP BY gate) AS old WHERE name = old.gate",
      now_);
  database_.run("DELETE FROM stamps WHERE expires < ?", now_);
}

void Freshness::use_up(const std::string& gate, const Stamp& stamp,
                       std::chrono::seconds lifetime) const {
  // The two are by the clocks of its sender and of its gate.
  if (const auto restore = last_restore(database_);
      restore && (stamp.made < restore->wall / 1000 ||
                  stamp.number / numbers_per_millisecond <= restore->wall)) {
    throw refusal("is stale: it is from before this party was restored, and may have been used")
        .with_hint(fmt::format("{}, and check that the parties' clocks agree", ask_again));
  }
  if (has_row(database_, "stamps", "gate = ?1 AND tag = ?2", gate, stamp.tag)) {
    throw refusal(
        "is stale: its probe is good only once, and has been searched for or decided already")
        .with_hint(ask_again);
  }
  if (stamp.number <=
      database_.integer("SELECT coalesce(max(forgotten), 0) FROM gates WHERE name = ?", gate)) {
    throw refusal("has expired, and may have been used already").with_hint(ask_again);
  }
  forget_expired();
  note_number(gate, stamp.number);
  database_.run("INSERT INTO stamps VALUES (?, ?, ?, ?)", gate, stamp.tag, stamp.number,
                now_ + std::chrono::milliseconds(lifetime).count());
}

}  // namespace fetool::store
