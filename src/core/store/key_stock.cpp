#include "core/store/key_stock.hpp"

#include <algorithm>

namespace fetool::store {

std::int64_t KeyStock::next_key() const {
  return database_.integer("SELECT next_key FROM server");
}

std::vector<KeyRange> KeyStock::pools() const {
  const std::int64_t next = next_key();
  std::vector<KeyRange> left;
  for (Query rows = database_.query("SELECT first_key, end_key FROM pools ORDER BY first_key");
       rows.next();) {
    left.push_back({std::max(rows.count(0), next), std::max(rows.count(1), next)});
  }
  return left;
}

std::int64_t KeyStock::end_key() const {
  const std::vector<KeyRange> left = pools();
  return left.empty() ? next_key() : left.back().end;
}

std::int64_t KeyStock::runs_left(std::int64_t count) const {
  std::int64_t runs = 0;
  for (const KeyRange& pool : pools()) {
    runs += pool.size() / count;
  }
  return runs;
}

void KeyStock::add_pool(KeyRange keys) const {
  std::vector<KeyRange> ranges = pools();
  // A server that has been searching untold lives on earlier pools, which lead up to this one.
  if (const std::int64_t next = next_key(); ranges.empty() && next > 0) {
    keys.first = std::min(keys.first, next);
  }
  ranges.push_back(keys);
  store_pools(std::move(ranges));
}

void KeyStock::add_pool(KeyRange keys, std::int64_t serial, const Epochs& epochs) const {
  if (has_lost_track()) {
    if (serial <= last_restore(database_).value().wall && keys.first < next_key()) {
      return;
    }
    resume_at(keys.first);
  }
  if (serial < database_.integer("SELECT coalesce(max(serial), 0) FROM epochs") &&
      !names_all(epochs, epochs_in(database_))) {
    return;
  }
  for (const auto& [holder, epoch] : epochs) {
    if (note_epoch(database_, holder, epoch, serial)) {
      store_pools({});
    }
  }
  add_pool(keys);
}

void KeyStock::lose_track() const {
  database_.run("UPDATE server SET next_key = max(next_key, ?)", unused_key_number());
  database_.run("UPDATE restored SET unchecked = 1");
  store_pools({});
}

bool KeyStock::has_lost_track() const {
  const auto restore = last_restore(database_);
  return restore && restore->unchecked;
}

void KeyStock::resume_at(std::int64_t key) const {
  database_.run("UPDATE server SET next_key = ?", key);
  database_.run("UPDATE restored SET unchecked = 0");
  store_pools({});
}

void KeyStock::catch_up(const HeldKeys& first, const HeldKeys& second) const {
  if (has_lost_track() && !first.ranges.empty() && !second.ranges.empty()) {
    resume_at(std::max(first.next_key, second.next_key));
  }
  set_pools(first.ranges, second.ranges);
}

void KeyStock::set_pools(const std::vector<KeyRange>& first,
                         const std::vector<KeyRange>& second) const {
  std::vector<KeyRange> common;
  for (const KeyRange& one : first) {
    for (const KeyRange& other : second) {
      common.push_back({std::max(one.first, other.first), std::min(one.end, other.end)});
    }
  }
  store_pools(std::move(common));
}

void KeyStock::store_pools(std::vector<KeyRange> ranges) const {
  const std::int64_t next = next_key();
  ranges = joined_from(next, std::move(ranges));
  if (ranges.empty()) {
    ranges.push_back({next, next});  // To have none left is not to know of none.
  }
  database_.run("DELETE FROM pools");
  for (const KeyRange& range : ranges) {
    database_.run("INSERT INTO pools VALUES (?, ?)", range.first, range.end);
  }
}

std::optional<std::int64_t> KeyStock::reserve(std::int64_t count) const {
  std::int64_t first = next_key();
  if (const std::vector<KeyRange> left = pools(); !left.empty() && count > 0) {
    // The numbers between two pools are those of one that was dealt and never delivered.
    const auto fit = std::ranges::find_if(left, [&](KeyRange one) { return one.size() >= count; });
    if (fit == left.end()) {
      return std::nullopt;
    }
    first = fit->first;
  }
  database_.run("UPDATE server SET next_key = ?", first + count);
  return first;
}

void KeyStock::give_back(KeyRange keys) const {
  database_.run("UPDATE server SET next_key = ? WHERE next_key = ?", keys.first, keys.end);
}

}  // namespace fetool::store
