#include "core/schemes/fss/sign_gate.hpp"

#include <algorithm>
#include <set>

#include "core/kernels/kernels.hpp"
#include "support/isa.hpp"
#include "support/statistics.hpp"

namespace fetool::fss {
namespace {

// One batch of keys, with the masks that only the dealer would know.
struct DealtBatch {
  DealtBatch(unsigned bits, std::uint64_t number)
      : gate(bits), batch(number), corrections(gate.correction_bytes()) {
    gate.deal(seeds, batch, corrections);
    for (const Seed& seed : seeds) {
      gate.mask(seed, batch * batch_size, masks);
    }
  }

  Batch<std::uint8_t> share(unsigned holder, std::int64_t x) const {
    Batch<std::uint32_t> opened = masks;
    for (std::uint32_t& value : opened) {
      value = static_cast<std::uint32_t>(value + x) & gate.value_mask();
    }
    return gate.evaluate(holder, seeds[holder], batch, corrections, opened);
  }

  bool gives_sign_of(std::int64_t x) const {
    return std::ranges::equal(share(0, x), share(1, x),
                              [x](int a, int b) { return (a ^ b) == (x >= 0 ? 1 : 0); });
  }

  std::array<Seed, 2> seeds{test::seed_from(1), test::seed_from(2)};
  SignGate gate;
  std::uint64_t batch;
  Bytes corrections;
  Batch<std::uint32_t> masks{};
};

TEST(SignGate, IsRightForEveryInputUnderEveryMaskAtEightToTenBits) {
  for (const unsigned bits : {8, 9, 10}) {
    const std::int64_t half = std::int64_t{1} << (bits - 1);
    std::set<std::uint32_t> masks_seen;
    for (std::uint64_t batch = 0; std::ssize(masks_seen) < 2 * half; ++batch) {
      ASSERT_LT(batch, 1000) << "some masks never come up";
      const DealtBatch keys(bits, batch);
      const std::size_t before = masks_seen.size();
      masks_seen.insert(keys.masks.begin(), keys.masks.end());
      for (std::int64_t x = -half; x < half && masks_seen.size() > before; ++x) {
        ASSERT_TRUE(keys.gives_sign_of(x)) << bits << " bits, x = " << x;
      }
    }
  }
}

TEST(SignGate, IsRightAroundEveryPowerOfTwoAtEveryWidth) {
  for (unsigned bits = SignGate::least_bits; bits <= SignGate::most_bits; ++bits) {
    const DealtBatch keys(bits, bits);
    for (unsigned power = 0; power < bits; ++power) {
      const std::int64_t size = std::int64_t{1} << power;
      for (const std::int64_t x : {size - 1, size / 2, -size, 1 - size}) {
        ASSERT_TRUE(keys.gives_sign_of(x)) << bits << " bits, x = " << x;
      }
    }
  }
}

// Pools on disk hold these bytes, so they may never change.
TEST(SignGate, DealsAndEvaluatesTheSameBitsOnEveryInstructionSet) {
  test::for_each_isa([] {
    const DealtBatch keys(18, 7);
    const auto checksum = kernels::active().checksum;
    EXPECT_EQ(checksum(keys.corrections.data(), keys.corrections.size(), 0), 14409729881443663059U);
    EXPECT_EQ(checksum(keys.share(0, 5).data(), batch_size, 0), 1341494643855880622U);
    EXPECT_TRUE(keys.gives_sign_of(0));
    EXPECT_TRUE(keys.gives_sign_of(-1));
  });
}

TEST(SignGate, MasksDoNotDependOnHowKeysAreDividedAmongSearches) {
  const SignGate gate(18);
  std::vector<std::uint32_t> whole(500);
  std::vector<std::uint32_t> pieces(500);
  gate.mask(test::seed_from(1), 100, whole);
  gate.mask(test::seed_from(1), 100, std::span(pieces).first(157));
  gate.mask(test::seed_from(1), 257, std::span(pieces).subspan(157));
  EXPECT_EQ(whole, pieces);
}

TEST(SignGate, OneHoldersAnswersAndTheCorrectionsLookRandomWhateverTheInput) {
  for (const std::int64_t x : {-1, 0}) {
    std::array<double, 2> ones{};
    std::vector<std::uint32_t> corrections;
    for (std::uint64_t batch = 0; batch < 50; ++batch) {
      const DealtBatch keys(18, batch);
      corrections.insert(corrections.end(), keys.corrections.begin(), keys.corrections.end());
      for (const unsigned holder : {0, 1}) {
        ones[holder] += static_cast<double>(std::ranges::count(keys.share(holder, x), 1));
      }
    }
    EXPECT_NEAR(ones[0], 3200, 200);
    EXPECT_NEAR(ones[1], 3200, 200);
    EXPECT_TRUE(test::byte_looks_uniform(corrections, 0));
  }
}

}  // namespace
}  // namespace fetool::fss
