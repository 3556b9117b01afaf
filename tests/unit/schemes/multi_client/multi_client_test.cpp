#include "core/schemes/multi_client/multi_client.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "core/math/pairing/logarithm.hpp"
#include "support/curves.hpp"
#include "support/support.hpp"

namespace fetool::multi_client {
namespace {

using Vector = std::vector<std::int64_t>;

// Three clients with two entries each.
struct Trio {
  static constexpr std::int64_t bound = 20;

  explicit Trio(const pairing::Curve& on) : curve(on) {
    std::vector<PublicKey> roster;
    roster.reserve(3);
    for (std::uint8_t i = 0; i < 3; ++i) {
      roster.push_back(public_key(test::seed_from(i)));
    }
    for (std::uint8_t i = 0; i < 3; ++i) {
      clients.emplace_back(curve, 2, test::seed_from(i), roster, i, group);
    }
  }

  Ciphertext encrypt(const Vector& x, const std::array<std::string_view, 3>& labels) const {
    Ciphertext all;
    for (std::size_t i = 0; i < clients.size(); ++i) {
      const Ciphertext part = clients[i].encrypt(labels[i], std::span(x).subspan(2 * i, 2), bound);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  std::vector<KeyShare> shares(const Vector& y) const {
    return {clients[0].share(y), clients[1].share(y), clients[2].share(y)};
  }

  std::optional<std::int64_t> decrypt(const Ciphertext& all, std::string_view label,
                                      const Vector& y, std::span<const KeyShare> parts) const {
    const std::array keys{combine(curve, parts)};
    return pairing::Logarithm(curve, test::pairing_of_generators(curve), 6 * bound * bound)
        .find(evaluate(curve, group, label, all, y, keys, bound).at(0));
  }

  const pairing::Curve& curve;
  std::string group = "trio";
  std::vector<Client> clients;
};

TEST(MultiClient, SharesAreExactUnderEveryLabel) {
  test::for_each_curve([](const pairing::Curve& curve) {
    const Trio trio(curve);
    for (const Vector& y : test::edge_vectors(6, Trio::bound)) {
      const auto shares = trio.shares(y);
      std::string label;
      for (const Vector& x : test::edge_vectors(6, Trio::bound)) {
        label += "q";
        EXPECT_EQ(trio.decrypt(trio.encrypt(x, {label, label, label}), label, y, shares),
                  std::inner_product(x.begin(), x.end(), y.begin(), std::int64_t{0}));
      }
    }
  });
}

TEST(MultiClient, NothingComesOfMixedLabelsOrOfTooFewShares) {
  const Trio trio(*pairing::find_curve("bls12-381"));
  const Vector x{1, 2, 3, 4, 5, 6};
  const Vector y{1, 1, 1, 1, 0, 0};
  const Ciphertext all = trio.encrypt(x, {"a", "a", "a"});
  auto shares = trio.shares(y);
  EXPECT_EQ(trio.decrypt(all, "a", y, shares), 10);
  EXPECT_EQ(trio.decrypt(trio.encrypt(x, {"a", "b", "a"}), "a", y, shares), std::nullopt);
  // The third client's weights are zero, and still its consent is needed, to this very y.
  EXPECT_EQ(trio.decrypt(all, "a", y, std::span(shares).first(2)), std::nullopt);
  shares[2] = trio.clients[2].share(Vector{2, 1, 1, 1, 0, 0});
  EXPECT_EQ(trio.decrypt(all, "a", y, shares), std::nullopt);
}

TEST(MultiClient, EachEntryHasItsOwnMask) {
  const Trio trio(*pairing::find_curve("bls12-381"));
  const Ciphertext all = trio.encrypt(Vector(6), {"a", "a", "a"});
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      EXPECT_FALSE(trio.curve.g1().equal(all[i], all[j]));
    }
  }
}

TEST(MultiClient, RefusesAPublicKeyOfSmallOrder) {
  check_public_key(public_key(test::seed_from(1)));
  for (const PublicKey& key : {PublicKey{0}, PublicKey{1}}) {
    test::expect_error(Failure::bad_input, "small order", [&] { check_public_key(key); });
  }
}

}  // namespace
}  // namespace fetool::multi_client
