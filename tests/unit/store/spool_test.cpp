#include "core/store/spool.hpp"

#include <numeric>

#include "support/support.hpp"

namespace fetool::store {
namespace {

TEST(Spool, GivesBackRowsInAnyOrderWithOrWithoutAFile) {
  const test::TempFolder folder;
  constexpr std::size_t row_bytes = 5;
  Bytes all(47 * row_bytes);
  std::iota(all.begin(), all.end(), 0);
  for (const std::string& place : {folder.path().string(), folder / "absent"}) {
    for (const std::size_t most_held : {1, 5, 52, 1000}) {
      Spool spool(place, row_bytes, most_held);
      for (std::size_t first = 0; first < all.size(); first += row_bytes) {
        spool.append(ByteView(all).subspan(first, row_bytes));
      }
      EXPECT_EQ(spool.rows(), 47);
      EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
      Bytes back(all.size(), 0);
      for (std::size_t turn = 0; turn < 2 * spool.rows(); ++turn) {
        const std::size_t row = turn * 10 % 47;
        spool.read(row, std::span(back).subspan(row * row_bytes, row_bytes));
      }
      EXPECT_EQ(back, all);
    }
  }
}

}  // namespace
}  // namespace fetool::store
