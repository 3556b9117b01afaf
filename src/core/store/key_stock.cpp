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
