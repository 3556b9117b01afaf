#include "core/store/one_time_keys.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {
namespace {

constexpr BulkFiles::Folder pool_files{"pool", pool_piece_kind, "SELECT file FROM pieces"};

Bytes copy_of(ByteView bytes) {
  return {bytes.begin(), bytes.end()};
}

Error already_used(const Database& database, KeyRange keys) {
  database.check_integrity("rounds");  // Too long to check each time, and damage looks the same.
  return refusal("the one-time keys {} to {} have been used for another search, or are too old",
                 keys.first, keys.end - 1)
      .with_hint("evaluate the probe again, which takes the next keys");
}

}  // namespace

std::vector<KeyRange> joined_from(std::int64_t first, std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::first);
  std::vector<KeyRange> joined;
  for (KeyRange range : ranges) {
    range.first = std::max(range.first, first);
    if (!joined.empty() && range.first <= joined.back().end) {
      joined.back().end = std::max(joined.back().end, range.end);
    } else if (range.size() > 0) {
      joined.push_back(range);
    }
  }
  return joined;
}

void OneTimeKeys::create(const Database& database) {
  database.run_script("INSERT INTO shortage VALUES (0); INSERT INTO oldest VALUES (0)");
}

std::int64_t OneTimeKeys::next_key(const Database& database) {
  return database.integer(
      "SELECT max(end_key) FROM (SELECT end_key FROM exchanges UNION SELECT end_key FROM "
      "shortage)");
}

std::vector<KeyRange> OneTimeKeys::ranges_left(const Database& database) {
  std::vector<KeyRange> pieces;
  for (Query rows = database.query("SELECT first_key, end_key FROM pieces"); rows.next();) {
    pieces.push_back({rows.count(0), rows.count(1)});
  }
  return joined_from(next_key(database), std::move(pieces));
}

std::int64_t OneTimeKeys::keys_left(const Database& database) {
  std::int64_t left = 0;
  for (const KeyRange& range : ranges_left(database)) {
    left += range.size();
  }
  return left;
}

void OneTimeKeys::erase_all(const Database& database) {
  database.run_script(
      "DELETE FROM pieces; DELETE FROM rounds; DELETE FROM exchanges; DELETE FROM parts;"
      "DELETE FROM deals; UPDATE oldest SET first_key = 0; UPDATE shortage SET end_key = 0");
}

bool OneTimeKeys::has_taken_a_deal(const Database& database) {
  return database.query("SELECT 1 FROM deals").next();
}

OneTimeKeys::OneTimeKeys(const Database& database, const Setup& setup)
    : database_(database), files_(database, setup, pool_files, Access::change) {}

bool OneTimeKeys::take_deal(const PoolDeal& deal, const std::function<void()>& add_pieces) {
  if (has_row(database_, "deals", "name = ?1", deal.name)) {
    return false;
  }
  database_.run("INSERT INTO deals VALUES (?)", deal.name);
  add_pieces();
  files_.commit();
  return true;
}

void OneTimeKeys::add_piece(const PoolDeal& deal, KeyRange keys, ByteView secret,
                            ByteView contents) {
  const std::int64_t file = files_.write([&](FileWriter& out) { out.chunk(contents); });
  database_.run("INSERT INTO pieces VALUES (?1, ?2, ?2 - ?1, ?3, ?4, ?5, ?6)", keys.first, keys.end,
                deal.name, deal.serial, secret, file);
}

std::vector<PoolRun> OneTimeKeys::runs(KeyRange keys) const {
  std::vector<PoolRun> pieces;
  for (Query rows =
           database_.query("SELECT first_key, end_key, deal, secret, file FROM pieces"
                           " WHERE first_key < ? AND end_key > ? ORDER BY serial DESC, deal",
                           keys.end, keys.first);
       rows.next();) {
    pieces.push_back({{rows.count(0), rows.count(1)},
                      rows.count(0),
                      rows.text(2),
                      copy_of(rows.bytes(3)),
                      rows.integer(4)});
  }
  std::vector<PoolRun> runs;
  for (std::int64_t next = keys.first; next < keys.end; next = runs.back().keys.end) {
    // The best piece that has this key serves until it ends, or a better one begins.
    std::int64_t end = keys.end;
    const auto piece = std::ranges::find_if(pieces, [&](const PoolRun& candidate) {
      end = candidate.keys.first > next ? std::min(end, candidate.keys.first) : end;
      return candidate.keys.first <= next && next < candidate.keys.end;
    });
    if (piece == pieces.end()) {
      break;
    }
    runs.emplace_back(*piece).keys = {next, std::min(end, piece->keys.end)};
  }
  return runs;
}

void OneTimeKeys::note_shortage(KeyRange keys) {
  database_.run("UPDATE shortage SET end_key = max(end_key, ?)", keys.end);
  files_.commit();
}

bool OneTimeKeys::is_bound(KeyRange keys) const {
  return database_
      .query("SELECT 1 FROM exchanges WHERE first_key < ? AND end_key > ?", keys.end, keys.first)
      .next();
}

void OneTimeKeys::forget_old_searches() const {
  database_.run(
      "UPDATE oldest SET first_key = max(first_key, coalesce(("
      "  SELECT DISTINCT coalesce(search_key, first_key) FROM exchanges LEFT JOIN parts"
      "  USING (first_key) ORDER BY 1 DESC LIMIT 1 OFFSET ?), 0))",
      searches_kept - 1);
  // A server that was rolled back can start a search inside an older exchange, whose keys from
  // there on must stay bound.
  database_.run_script(
      "DELETE FROM exchanges WHERE end_key <= (SELECT first_key FROM oldest);"
      "DELETE FROM rounds WHERE first_key < (SELECT first_key FROM oldest);"
      "DELETE FROM pieces WHERE end_key <= (SELECT first_key FROM oldest);"
      "DELETE FROM parts WHERE first_key < (SELECT first_key FROM oldest)");
}

Bytes OneTimeKeys::first_round(KeyRange keys, const Digest& input, const MakeAnswer& answer,
                               std::optional<std::int64_t> search_key) {
  if (keys.first == keys.end) {
    return answer();
  }
  if (Query stored = database_.query(
          "SELECT answer FROM rounds WHERE first_key = ? AND round = 1 AND input = ?", keys.first,
          input);
      stored.next()) {
    return copy_of(stored.bytes(0));
  }
  if (keys.first < database_.integer("SELECT first_key FROM oldest") || is_bound(keys)) {
    throw already_used(database_, keys);
  }
  Bytes made = answer();
  database_.run("INSERT INTO exchanges VALUES (?, ?)", keys.first, keys.end);
  database_.run("INSERT INTO rounds VALUES (?, 1, ?, ?)", keys.first, input, made);
  if (search_key) {
    database_.run("INSERT INTO parts VALUES (?, ?)", keys.first, *search_key);
  }
  forget_old_searches();
  files_.commit();
  return made;
}

Bytes OneTimeKeys::second_round(KeyRange keys, const Digest& first_input, const Digest& input,
                                const MakeAnswer& answer) {
  if (keys.first == keys.end) {
    return answer();
  }
  if (!database_
           .query("SELECT 1 FROM exchanges JOIN rounds USING (first_key)"
                  " WHERE first_key = ? AND end_key = ? AND round = 1 AND input = ?",
                  keys.first, keys.end, first_input)
           .next()) {
    throw already_used(database_, keys);
  }
  if (Query stored =
          database_.query("SELECT input = ?, answer FROM rounds WHERE first_key = ? AND round = 2",
                          input, keys.first);
      stored.next()) {
    if (stored.integer(0) == 0) {
      throw already_used(database_, keys);
    }
    return copy_of(stored.bytes(1));
  }
  Bytes made = answer();
  database_.run("INSERT INTO rounds VALUES (?, 2, ?, ?)", keys.first, input, made);
  database_.run(
      "UPDATE pieces SET unspent = unspent - (min(end_key, ?2) - max(first_key, ?1))"
      " WHERE first_key < ?2 AND end_key > ?1",
      keys.first, keys.end);
  database_.run("DELETE FROM pieces WHERE unspent = 0");
  files_.commit();
  return made;
}

}  // namespace fetool::store
