#include "core/store/key_stock.hpp"

#include <random>
#include <set>

#include "core/store/block_gallery.hpp"
#include "support/support.hpp"

namespace fetool::store {
namespace {

// The reference is the set of keys that are left, one by one.
TEST(KeyStock, GivesEachSearchTheFirstRunOfKeysThatFits) {
  const test::TempFolder folder;
  const Database database(folder / "state.db", party_schema(), Database::Opening::or_create);
  const Transaction never_committed(database);
  BlockGallery::create(database, "1-key");
  const KeyStock stock(database);
  std::mt19937 generator(1);
  const auto below = [&](std::int64_t bound) {
    return static_cast<std::int64_t>(generator()) % bound;
  };
  std::set<std::int64_t> left;
  std::int64_t next = 0;
  int refusals = 0;
  for (int step = 0; step < 600; ++step) {
    if (step % 4 == 0) {
      const std::int64_t first = std::max<std::int64_t>(next + below(30) - 10, 0);
      const KeyRange pool{first, first + 1 + below(12)};
      stock.add_pool(pool);
      for (std::int64_t key = std::max(first, next); key < pool.end; ++key) {
        left.insert(key);
      }
    }
    const std::int64_t count = 1 + below(6);
    const auto run = std::ranges::find_if(left, [&](std::int64_t key) {
      return std::distance(left.find(key), left.lower_bound(key + count)) == count;
    });
    ASSERT_EQ(stock.runs_left(count) > 0, run != left.end());
    if (run == left.end()) {
      ASSERT_EQ(stock.reserve(count), std::nullopt);
      ++refusals;
    } else {
      ASSERT_EQ(stock.reserve(count), *run);
      next = *run + count;
      left.erase(left.begin(), left.lower_bound(next));
    }
    ASSERT_EQ(stock.runs_left(1), std::ssize(left));
  }
  EXPECT_GT(refusals, 100);
  EXPECT_LT(refusals, 500);
  EXPECT_LT(database.integer("SELECT count(*) FROM pools"), 10);
}

}  // namespace
}  // namespace fetool::store
