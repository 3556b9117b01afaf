#include <gtest/gtest.h>
#include <sodium.h>

#include "core/base/text.hpp"
#include "math/pairing/known_values.hpp"
#include "support/curves.hpp"
#include "support/support.hpp"

namespace fetool::pairing {
namespace {

template <class Point>
std::string hex_of(const Group<Point>& group, const Point& p) {
  ByteWriter out;
  group.write(out, {&p, 1});
  return to_hex(out.view());
}

template <class Point>
Point point_from(const Group<Point>& group, std::string_view hex) {
  Bytes bytes(hex.size() / 2);
  sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr);
  ByteReader in(bytes, "x.ct");
  return group.read(in, bytes.size() / group.encoded_size())[0];
}

template <class Point>
Point hash_of_abc(const Group<Point>& group) {
  return group.hash(bytes_of(std::string_view("abc")), "fetool-test");
}

std::string digest_of(const Curve& curve, const Gt& value) {
  const Bytes bytes = curve.encode(value);
  std::array<std::uint8_t, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256(digest.data(), bytes.data(), bytes.size());
  return to_hex(digest);
}

// Calls work(curve, group, known points) for G1 and G2 of both curves.
template <class Work>
void for_each_group(Work work) {
  for (const test::KnownValues& known : test::known_values) {
    SCOPED_TRACE(std::string(known.curve));
    const Curve& curve = *find_curve(known.curve);
    work(curve, curve.g1(), known.g1);
    work(curve, curve.g2(), known.g2);
  }
}

TEST(PairingGroup, PointsAgreeWithOutsideValues) {
  test::for_each_isa([] {
    for_each_group([](const Curve& curve, const auto& group, const test::KnownPoints& known) {
      const Scalar k = curve.scalar(0x7edcba9876543210);
      const Scalars factor{k * k * k * k * k};
      EXPECT_EQ(hex_of(group, group.generator()), known.generator);
      EXPECT_EQ(hex_of(group, group.multiply(group.generator(), factor[0])), known.multiple);
      EXPECT_EQ(hex_of(group, group.lift(factor)[0]), known.multiple);
      EXPECT_EQ(hex_of(group, hash_of_abc(group)), known.hash);
      EXPECT_TRUE(group.equal(point_from(group, known.hash), hash_of_abc(group)));
    });
  });
}

TEST(PairingGroup, AdditionHasNoSpecialCases) {
  for_each_group([](const Curve& curve, const auto& group, const auto& /*known*/) {
    const auto p = hash_of_abc(group);
    const auto zero = group.identity();
    EXPECT_FALSE(group.equal(p, zero));
    EXPECT_FALSE(group.equal(p, group.negate(p)));
    EXPECT_EQ(hex_of(group, group.add(p, zero)), hex_of(group, p));
    EXPECT_EQ(hex_of(group, group.add(p, group.negate(p))), hex_of(group, zero));
    EXPECT_TRUE(group.equal(group.add(p, p), group.fixed_base(p)(curve.scalar(2))));
    EXPECT_TRUE(group.equal(group.multiply(p, curve.scalar(0)), zero));
    // -1 is r - 1, so this shows the order.
    EXPECT_TRUE(group.equal(group.multiply(p, curve.scalar(-1)), group.negate(p)));
  });
}

TEST(PairingGroup, WeightedSumsMatchScalarArithmetic) {
  for_each_group([](const Curve& curve, const auto& group, const auto& /*known*/) {
    const Scalars logs = curve.expand(test::seed_from(1), 0, 0, 3);
    const auto points = group.lift(logs);
    for (const std::int64_t bound : {0L, 1L, 15L, 16L, 255L, INT64_MAX}) {
      for (const auto& weights : test::edge_vectors(6, bound)) {
        Scalars wanted(2, curve.scalar(0));
        for (std::size_t i = 0; i < weights.size(); ++i) {
          wanted[i / 3] = wanted[i / 3] + logs[i % 3] * curve.scalar(weights[i]);
        }
        const auto sums = group.weighted_sums(points, weights, bound);
        EXPECT_EQ(hex_of(group, sums[0]), hex_of(group, group.lift(wanted)[0]));
        EXPECT_EQ(hex_of(group, sums[1]), hex_of(group, group.lift(wanted)[1]));
      }
    }
  });
}

TEST(PairingGroup, HashesAndTheIdentitySurviveEncoding) {
  for_each_group([](const Curve& /*curve*/, const auto& group, const auto& /*known*/) {
    Points<decltype(group.identity())> points{group.identity()};
    for (std::size_t size = 0; size < 24; ++size) {
      points.push_back(group.hash(Bytes(size * 9, 7), "fetool-test"));
    }
    ByteWriter out;
    group.write(out, points);
    ASSERT_EQ(out.view().size(), points.size() * group.encoded_size());
    ByteReader in(out.view(), "points");
    const auto back = group.read(in, points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      EXPECT_TRUE(group.equal(back[i], points[i]));
      EXPECT_EQ(group.equal(back[i], points[0]), i == 0);
    }
  });
}

TEST(PairingGroup, RefusesPointsOffTheCurveOrOutsideTheSubgroup) {
  for_each_group([](const Curve& /*curve*/, const auto& group, const test::KnownPoints& known) {
    test::expect_error(Failure::bad_input, "x.ct: a point is not on the curve",
                       [&] { point_from(group, known.off_curve); });
    if (!known.outside_subgroup.empty()) {
      test::expect_error(Failure::bad_input, "outside the subgroup",
                         [&] { point_from(group, known.outside_subgroup); });
    }
  });
  // (0, 2) has order 3.
  test::expect_error(Failure::bad_input, "outside the subgroup",
                     [] { point_from(find_curve("bls12-381")->g1(), "8" + std::string(95, '0')); });
}

// (0, 2) has order 3. So it cancels with its negative, and with two more of itself, which a sum
// with random weights would miss one time in three.
TEST(PairingGroup, FindsBadPointsThatCancelAmongThousands) {
  const auto isas = kernels::supported_isas();
  kernels::select_isa(isas[std::min<std::size_t>(1, isas.size() - 1)]);
  const Group<G1>& group = find_curve("bls12-381")->g1();
  constexpr std::size_t count = 1300;  // read_rows tests 2,500 points or more together.
  const auto read_with = [&](const std::vector<std::uint8_t>& first_bytes) {
    ByteWriter good;
    group.write(good, std::vector(count, group.generator()));
    SecretBytes spoilt(good.view().begin(), good.view().end());
    for (std::size_t i = 0; i < first_bytes.size(); ++i) {
      const auto point = std::span(spoilt).last(48 * (i + 1)).first(48);
      std::ranges::fill(point, 0);
      point[0] = first_bytes[i];
    }
    std::array rows{ByteReader(good.view(), "good"), ByteReader(spoilt, "spoilt")};
    return group.read_rows(rows, count);
  };
  const auto with_identity = read_with({0xc0});
  EXPECT_TRUE(group.equal(with_identity.at(0).back(), group.generator()));
  EXPECT_TRUE(group.equal(with_identity.at(1).back(), group.identity()));
  for (const std::vector<std::uint8_t>& bad :
       {std::vector<std::uint8_t>{0x80}, {0x80, 0xa0}, {0x80, 0x80, 0x80}}) {
    test::expect_error(Failure::bad_input, "spoilt: a point is outside the subgroup",
                       [&] { read_with(bad); });
  }
  kernels::select_isa(isas.back());
}

TEST(PairingGroup, FindsOneBadPointAnywhereInABatch) {
  test::for_each_isa([] {
    for_each_group([](const Curve& /*curve*/, const auto& group, const test::KnownPoints& known) {
      for (std::size_t place = 0; place < 11; ++place) {
        const auto read_with = [&](std::string_view odd_one) {
          std::vector<std::string> points(11, std::string(known.multiple));
          points[place] = odd_one;
          point_from(group, join(points, ""));
        };
        test::expect_error(Failure::bad_input, "not on the curve",
                           [&] { read_with(known.off_curve); });
        if (!known.outside_subgroup.empty()) {
          test::expect_error(Failure::bad_input, "outside the subgroup",
                             [&] { read_with(known.outside_subgroup); });
        }
      }
    });
  });
}

TEST(PairingGroup, RefusesEverySecondEncoding) {
  for_each_group([](const Curve& curve, const auto& group, const test::KnownPoints& known) {
    const bool zcash = curve.name() == "bls12-381";
    const std::size_t rest = 2 * group.encoded_size() - 1;
    const std::string zeros(rest, '0');
    EXPECT_EQ(hex_of(group, group.identity()), (zcash ? "c" : "8") + zeros);
    std::vector<std::string> wrong{(zcash ? "e" : "c") + zeros,  // The identity with a sign,
                                   (zcash ? "c" : "8") + zeros.substr(1) + "1",    // or with an x.
                                   (zcash ? "9" : "3") + std::string(rest, 'f')};  // x >= p
    if (zcash) {
      wrong.push_back("1" + std::string(known.generator.substr(1)));  // Not flagged as compressed.
    }
    for (const std::string& hex : wrong) {
      test::expect_error(Failure::bad_input, "not in compressed form",
                         [&] { point_from(group, hex); });
    }
  });
}

TEST(Pairing, AgreesWithOutsideValues) {
  test::for_each_isa([] {
    for (const test::KnownValues& known : test::known_values) {
      const Curve& curve = *find_curve(known.curve);
      EXPECT_EQ(digest_of(curve, test::pairing_of_generators(curve)), known.pairing_of_generators);
      EXPECT_EQ(digest_of(curve, curve.pair(hash_of_abc(curve.g1()), hash_of_abc(curve.g2()))),
                known.pairing_of_hashes);
    }
  });
}

TEST(Pairing, IsBilinearAndNotDegenerate) {
  test::for_each_curve([](const Curve& curve) {
    const Gt e = test::pairing_of_generators(curve);
    EXPECT_NE(e, curve.power(e, 0));
    const auto pair_of = [&](const Scalar& a, const Scalar& b) {
      return curve.pair(curve.g1().lift({&a, 1}), curve.g2().lift({&b, 1}));
    };
    const Scalars k = curve.expand(test::seed_from(2), 0, 0, 3);
    EXPECT_EQ(pair_of(k[0], k[1]), pair_of(k[0] * k[1], curve.scalar(1)));
    EXPECT_EQ(pair_of(k[0] + k[1], k[2]), curve.multiply(pair_of(k[0], k[2]), pair_of(k[1], k[2])));
    EXPECT_EQ(pair_of(k[2], k[0] + k[1]), curve.multiply(pair_of(k[2], k[0]), pair_of(k[2], k[1])));
    EXPECT_EQ(pair_of(curve.scalar(-12345), curve.scalar(678)), curve.power(e, -12345L * 678));
  });
}

TEST(Pairing, ProductsMayBeEmptyOrHoldTheIdentity) {
  const auto check = [](const Curve& curve) {
    const Gt e = test::pairing_of_generators(curve);
    for (const std::int64_t count : {0, 1, 4, 21}) {
      Scalars left;
      Scalars right;
      std::int64_t sum = 0;
      for (std::int64_t i = 0; i < count; ++i) {
        left.push_back(curve.scalar(i % 3));
        right.push_back(curve.scalar(i % 5 - 2));
        sum += (i % 3) * (i % 5 - 2);
      }
      EXPECT_EQ(curve.pair(curve.g1().lift(left), curve.g2().lift(right)), curve.power(e, sum));
    }
  };
  test::for_each_isa([&] { test::for_each_curve(check); });
}

// Each row has the identity in other places, and the Q have it too.
TEST(Pairing, RowsThatShareTheirLinesGiveTheirOwnProducts) {
  const auto check = [](const Curve& curve) {
    const Gt e = test::pairing_of_generators(curve);
    for (const auto& [rows, length] : {std::pair{0, 3}, {2, 3}, {5, 21}, {34, 3}}) {
      Scalars left;
      Scalars right;
      std::vector<std::int64_t> sums(rows);
      for (int i = 0; i < length; ++i) {
        right.push_back(curve.scalar(i % 5 - 2));
      }
      for (int i = 0; i < rows * length; ++i) {
        left.push_back(curve.scalar(i % 11 - 4));
        sums[i / length] += std::int64_t{i % 11 - 4} * (i % length % 5 - 2);
      }
      const auto values = curve.pair_rows(curve.g1().lift(left), curve.g2().lift(right));
      ASSERT_EQ(values.size(), rows);
      for (int row = 0; row < rows; ++row) {
        EXPECT_EQ(values[row], curve.power(e, sums[row])) << row << " of " << rows;
      }
    }
  };
  test::for_each_isa([&] { test::for_each_curve(check); });
}

TEST(Pairing, FingerprintsAreThoseOfWholeProducts) {
  test::for_each_curve([](const Curve& curve) {
    const auto power = std::bind_front(&Curve::power, &curve, test::pairing_of_generators(curve));
    const auto found = curve.fingerprints_around(power(1000), std::array{power(0), power(77)});
    EXPECT_EQ(found, (decltype(found){{fingerprint(power(1000)), fingerprint(power(1000))},
                                      {fingerprint(power(1077)), fingerprint(power(923))}}));
  });
}

TEST(Pairing, EachPartMatchesItsSlowTwin) {
  test::for_each_curve([](const Curve& curve) {
    for (const Part& part : curve.parts()) {
      part.run();
      EXPECT_TRUE(part.is_right()) << part.name;
    }
  });
}

}  // namespace
}  // namespace fetool::pairing
