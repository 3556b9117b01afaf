#include "core/kernels/aes_counter.hpp"

#include <numeric>

#include "core/base/text.hpp"
#include "support/isa.hpp"

namespace fetool::kernels {
namespace {

AesKey counting_key() {
  Seed key;
  std::iota(key.begin(), key.end(), 0);
  return AesKey(key);
}

TEST(AesCounter, GivesTheExampleOfFips197InEveryPlace) {
  for (const AesKeystream way : aes_keystream_ways()) {
    for (std::size_t place = 0; place < 40; ++place) {
      Bytes out(16 * (place + 1));
      way(out.data(), place + 1, counting_key(), 0xffeeddccbbaa9988, 0x7766554433221100 - place);
      ASSERT_EQ(to_hex(ByteView(out).last(16)), "8ea2b7ca516745bfeafc49904b496089") << place;
    }
  }
}

TEST(AesCounter, EveryWayAgreesAndWritesNoFurther) {
  for (const std::size_t blocks : {0, 1, 7, 8, 16, 17, 128, 301}) {
    const auto made_by = [&](AesKeystream way) {
      Bytes out(16 * blocks + 300, 7);
      way(out.data(), blocks, counting_key(), 5, (std::uint64_t{1} << 32) - 9);
      return out;
    };
    const Bytes expected = made_by(aes_keystream_ways().front());
    EXPECT_EQ(Bytes(expected.end() - 300, expected.end()), Bytes(300, 7));
    for (const AesKeystream way : aes_keystream_ways()) {
      EXPECT_EQ(made_by(way), expected) << blocks;
    }
    test::for_each_isa([&] { EXPECT_EQ(made_by(aes_keystream), expected); });
  }
}

}  // namespace
}  // namespace fetool::kernels
