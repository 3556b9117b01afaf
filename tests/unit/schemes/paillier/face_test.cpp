#include <algorithm>

#include "core/schemes/paillier_face/scheme.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::paillier_face {
namespace {

using test::seed_from;

ltp::Probe every_nth(std::size_t first, std::size_t step) {
  ltp::Probe probe(ltp::probe_size);
  for (std::size_t at = 0; at < probe.size(); ++at) {
    probe[at] = static_cast<std::uint32_t>(first + at * step);
  }
  return probe;
}

// The first half has the highest value everywhere, which fills the slots.
ltp::Reference made_up_reference() {
  ltp::Reference reference(ltp::reference_size);
  for (std::size_t at = 0; at < reference.size(); ++at) {
    reference[at] = static_cast<std::uint16_t>(2 * at < reference.size() ? 10000 : at * at % 10001);
  }
  return reference;
}

TEST(PaillierFace, ReferencesFitThirtyMegabytes) {
  EXPECT_EQ(Packing{2048}.slots(), 15);
  EXPECT_EQ(Packing{3072}.slots(), 23);
  EXPECT_EQ(Packing{2048}.reference_limbs() * 8, 25'777'664);
}

// The command-line tests do the same at full length, on faces.
TEST(PaillierFace, ScoresAreExactAndAllElseIsFreshAndMasked) {
  const KeyPair keys = generate_keys(512, seed_from(1));
  const std::size_t slots = keys.public_key.packing().slots();
  const ltp::Reference values = made_up_reference();
  const Limbs reference = encrypt_reference(keys.public_key, values, seed_from(2));
  test::for_each_isa([&] {
    for (const ltp::Probe& probe : {every_nth(0, 1), every_nth(1, slots), every_nth(58, 59)}) {
      const Limbs response = evaluate(keys.public_key, reference, probe, seed_from(3));
      EXPECT_EQ(decrypt_score(keys, response), ltp::score(values, probe));
    }
  });

  const std::array responses{evaluate(keys.public_key, reference, every_nth(7, 9), seed_from(4)),
                             evaluate(keys.public_key, reference, every_nth(7, 9), seed_from(5))};
  // A mask changes only the upper half of a residue, so this shows a fresh power of h.
  EXPECT_NE(responses[0][0], responses[1][0]);
  const std::array messages{decrypt(keys, responses[0]).value(),
                            decrypt(keys, responses[1]).value()};
  for (std::size_t slot = 0; slot < 2 * slots - 1; ++slot) {
    for (const std::size_t bit : {slot * slot_bits, (slot + 1) * slot_bits - 30}) {
      EXPECT_EQ(bigint::bits_at(messages[0], bit, 30) == bigint::bits_at(messages[1], bit, 30),
                slot == slots - 1);
    }
  }

  const std::size_t width = keys.public_key.packing().residue_limbs();
  EXPECT_NE(reference[0], reference[width]) << "equal values must encrypt differently";
  Limbs damaged = responses[0];
  damaged.back() ^= 1;
  EXPECT_FALSE(decrypt_score(keys, damaged));
  EXPECT_FALSE(decrypt_score(keys, Limbs(width, 0)));
}

TEST(PaillierFace, AKeyThatWouldGiveAnotherScoreIsInconsistent) {
  const KeyPair keys = generate_keys(512, seed_from(1));
  EXPECT_TRUE(is_consistent(keys));
  const mpz_class n = bigint::to_mpz(keys.public_key.n);
  for (Limbs SecretKey::* const part : {&SecretKey::order, &SecretKey::inverse}) {
    for (const int factor : {0, 2}) {
      KeyPair changed = keys;
      Limbs& value = changed.secret_key.*part;
      value = bigint::to_limbs(bigint::to_mpz(value) * factor % n, value.size());
      EXPECT_FALSE(is_consistent(changed)) << "times " << factor;
    }
  }
}

TEST(PaillierFace, AProbeNamesExactlyItsNumberOfDistinctPositions) {
  const auto expect_refused = [](const ltp::Probe& probe) {
    test::expect_error(Failure::bad_input, "12800 distinct", [&] { check_positions(probe); });
  };
  ltp::Probe probe = every_nth(58, 59);
  check_positions(probe);
  expect_refused(every_nth(59, 59));
  expect_refused(every_nth(5, 0));
  expect_refused({});
  std::swap(probe[3], probe[4]);
  expect_refused(probe);
  probe = every_nth(0, 1);
  probe.pop_back();
  expect_refused(probe);
}

// Worked out from docs/formats with another SipHash. Stored references depend on it.
TEST(PaillierFace, TheShuffleIsTheOneThatTheFormatSpecifies) {
  ShuffleKey key;
  key[0] = 7;
  ltp::Probe probe(3);
  std::ranges::copy(std::array{0U, 123456U, 755199U}, probe.begin());
  EXPECT_THAT(shuffle_probe(probe, key), ::testing::ElementsAre(62042, 64026, 529275));
}

TEST(PaillierFace, ShufflingKeepsScoresAndHidesPositions) {
  ShuffleKey key;
  const ltp::Reference values = made_up_reference();
  const ltp::Reference shuffled = shuffle_reference(values, key);
  // These probes name every position once, so their images must too.
  std::vector<bool> taken(ltp::reference_size);
  for (std::size_t first = 0; first < ltp::reference_size; first += ltp::probe_size) {
    const ltp::Probe probe = every_nth(first, 1);
    const ltp::Probe images = shuffle_probe(probe, key);
    check_positions(images);
    ASSERT_EQ(ltp::score(shuffled, images), ltp::score(values, probe));
    EXPECT_NEAR(images[ltp::probe_size / 2], ltp::reference_size / 2.0, 15000);
    for (const std::uint32_t image : images) {
      taken[image] = true;
    }
  }
  EXPECT_EQ(std::count(taken.begin(), taken.end(), true), ltp::reference_size);

  // Under another key, only as many positions recur as chance has it: 12,800 / 59.
  const ltp::Probe one = shuffle_probe(every_nth(0, 1), key);
  key[15] = 1;
  std::vector<std::uint32_t> common;
  std::ranges::set_intersection(one, shuffle_probe(every_nth(0, 1), key),
                                std::back_inserter(common));
  EXPECT_NEAR(static_cast<double>(common.size()), 217, 60);
}

}  // namespace
}  // namespace fetool::paillier_face
