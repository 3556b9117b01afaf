#include "core/store/dealer.hpp"

#include "core/store/clock.hpp"

namespace fetool::store {

void Dealer::create(const Database& database) {
  database.run("INSERT INTO dealer VALUES (1, 0, 0)");
}

std::int64_t Dealer::next_key() const {
  return database_.integer("SELECT next_key FROM dealer");
}

std::int64_t Dealer::add_deal(std::int64_t end_key) const {
  database_.run("UPDATE dealer SET next_key = max(next_key, ?), deals = max(deals + 1, ?)", end_key,
                milliseconds_of(now(database_)));
  return database_.integer("SELECT deals FROM dealer");
}

void Dealer::note_epochs(const Epochs& epochs) const {
  for (const auto& [holder, epoch] : epochs) {
    if (note_epoch(database_, holder, epoch)) {
      skip_to_unused();
    }
  }
}

void Dealer::skip_to_unused() const {
  database_.run("UPDATE dealer SET next_key = max(next_key, ?)", unused_key_number());
}

std::int64_t Dealer::add_generation(std::int64_t known) const {
  database_.run("UPDATE dealer SET generation = max(generation, ?) + 1", known);
  return database_.integer("SELECT generation FROM dealer");
}

std::optional<std::int64_t> Dealer::budget() const {
  Query row = database_.query("SELECT keys FROM budget");
  return row.next() ? std::optional(row.count(0)) : std::nullopt;
}

void Dealer::set_budget(std::int64_t keys) const {
  database_.run("REPLACE INTO budget (rowid, keys) VALUES (1, ?)", keys);
}

std::int64_t Dealer::refilled_in_a_day() const {
  database_.run("DELETE FROM refills WHERE time <= ?",
                milliseconds_of(now(database_) - std::chrono::days(1)));
  return database_.integer("SELECT coalesce(sum(keys), 0) FROM refills");
}

void Dealer::add_refill(std::int64_t keys) const {
  database_.run("INSERT INTO refills VALUES (?, ?)", milliseconds_of(now(database_)), keys);
}

}  // namespace fetool::store
