#include "core/store/spool.hpp"

#include <numeric>

#include "support/support.hpp"

namespace fetool::store {
namespace {

TEST(Spool, GivesBackWhatCameInFullBatchesWithOrWithoutAFile) {
  const test::TempFolder folder;
  std::vector<std::int32_t> all(103);
  std::iota(all.begin(), all.end(), -50);
  for (const std::string& place : {folder.path().string(), folder / "absent"}) {
    for (const std::size_t step : {1, 7, 10, 35, 103}) {
      Spool spool(place, 10 * sizeof(std::int32_t));
      for (std::size_t first = 0; first < all.size(); first += step) {
        spool.append(bytes_of(std::span(all).subspan(first, std::min(step, all.size() - first))));
      }
      EXPECT_EQ(spool.batches(), 11);
      EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
      std::vector<std::int32_t> back;
      while (!spool.is_drained()) {
        const auto batch = spool.next<std::int32_t>();
        EXPECT_EQ(batch.size(), back.size() < 100 ? 10 : 3);
        back.insert(back.end(), batch.begin(), batch.end());
      }
      EXPECT_EQ(back, all);
    }
  }
}

}  // namespace
}  // namespace fetool::store
