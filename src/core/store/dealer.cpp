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

std::int64_t Dealer::add_generation(std::int64_t known) const {
  database_.run("UPDATE dealer SET generation = max(generation, ?) + 1", known);
  return database_.integer("SELECT generation FROM dealer");
}

}  // namespace fetool::store
