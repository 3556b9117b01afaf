#include "core/kernels/aes.hpp"

#include <random>

#include "support/isa.hpp"

namespace fetool::kernels {
namespace {

// From the halves as the standard prints them.
AesBlock printed_block(std::uint64_t first, std::uint64_t second) {
  return {__builtin_bswap64(first), __builtin_bswap64(second)};
}

TEST(Aes, GivesTheExampleOfFips197InEveryLane) {
  const AesSchedule schedule =
      expand_aes_key(printed_block(0x0001020304050607, 0x08090a0b0c0d0e0f));
  const AesBlock plain = printed_block(0x0011223344556677, 0x8899aabbccddeeff);
  const AesBlock cipher = printed_block(0x69c4e0d86a7b0430, 0xd8cdb78070b4c55a);
  test::for_each_isa([&] {
    for (std::size_t lane = 0; lane < aes_batch; ++lane) {
      AesBatch blocks{};
      blocks[lane] = plain;
      aes_hash(blocks, schedule);
      ASSERT_EQ(blocks[lane], plain ^ cipher) << lane;
    }
  });
}

TEST(Aes, TheInstructionsAndTheirPortableTwinAgree) {
  select_isa(Isa::portable);
  EXPECT_FALSE(uses_aes_instructions());
  select_isa(supported_isas().back());
  if (!uses_aes_instructions()) {
    GTEST_SKIP() << "this processor has no AES instructions";
  }
  std::mt19937_64 generator(1);
  for (int trial = 0; trial < 20; ++trial) {
    const AesSchedule schedule = expand_aes_key({generator(), generator()});
    AesBatch fast;
    for (AesBlock& block : fast) {
      block = {generator(), generator()};
    }
    AesBatch portable = fast;
    aes_hash(fast, schedule);
    aes_hash_bitsliced(portable, schedule);
    ASSERT_EQ(fast, portable);
  }
}

}  // namespace
}  // namespace fetool::kernels
