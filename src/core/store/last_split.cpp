#include "core/store/last_split.hpp"

namespace fetool::store {

std::optional<LastSplit> LastSplit::of(const Database& database) {
  Query row = database.query("SELECT revision, shards FROM split");
  if (!row.next()) {
    return std::nullopt;
  }
  const ByteView entries = row.bytes(1);
  return LastSplit{row.count(0), {entries.begin(), entries.end()}};
}

void LastSplit::record(const Database& database, std::int64_t revision, ByteView shards) {
  Transaction transaction(database);
  database.run("DELETE FROM split");
  database.run("INSERT INTO split VALUES (?, ?)", revision, shards);
  transaction.commit();
}

}  // namespace fetool::store
