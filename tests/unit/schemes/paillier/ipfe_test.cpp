#include <cmath>

#include "core/base/text.hpp"
#include "core/format/sodium.hpp"
#include "core/math/bigint/square_ring.hpp"
#include "core/schemes/paillier_ipfe/scheme.hpp"
#include "core/schemes/paillier_ipfe/secrets.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::paillier_ipfe {
namespace {

using bigint::element;
using Vector = std::vector<std::int64_t>;
using test::seed_from;

mpz_class signed_value(LimbView value) {
  return bigint::to_mpz(value) - (mpz_class(value.back() >> 63) << (value.size() * 64));
}

mpz_class dot(Values x, Values y) {
  mpz_class sum = 0;
  for (std::size_t at = 0; at < x.size(); ++at) {
    sum += mpz_class(x[at]) * y[at];
  }
  return sum;
}

struct Round {
  Round(const Parameters& chosen, const Vector& x, std::string_view label)
      : parameters(chosen), dealer(chosen, seed_from(1)) {
    for (std::size_t client = 0; client < parameters.clients; ++client) {
      ciphertexts.push_back(encrypt_as(client, element(x, client, parameters.length), label));
    }
  }

  Limbs encrypt_as(std::size_t client, Values x, std::string_view label) const {
    return encrypt(parameters, dealer.encryption_key(client), x,
                   pads_for(parameters, client_secret(dealer.master_key(), client), label),
                   seed_from(static_cast<std::uint8_t>(client)));
  }

  std::optional<std::vector<mpz_class>> open(const Vector& y, std::string_view label) const {
    const std::vector<LimbView> views(ciphertexts.begin(), ciphertexts.end());
    return decrypt(parameters, dealer.master_key().n,
                   derive_keys(parameters, dealer.master_key(), y, label), views);
  }

  Parameters parameters;
  Dealer dealer;
  std::vector<Limbs> ciphertexts;
};

// The largest size has a short modulus here. `fetool bench paillier` checks it at full length.
TEST(PaillierIpfe, SumsAreExactAtTheReportsSizesAndAtTheBounds) {
  for (const Parameters& parameters :
       {Parameters{2048, 4, 16, 255, 255}, {1024, 16, 32, 255, 255}, {512, 64, 64, 255, 255}}) {
    Vector x(parameters.weights());
    Vector y(3 * x.size());
    for (std::size_t at = 0; at < x.size(); ++at) {
      x[at] = at * at % 7 < 2 ? -255 : 255;
      y[at] = x[at];
      y[x.size() + at] = -x[at];
      y[2 * x.size() + at] = static_cast<std::int64_t>(at * 37 % 511) - 255;
    }
    const mpz_class most = parameters.weights() * 255 * 255;
    EXPECT_EQ(Round(parameters, x, "q4").open(y, "q4"),
              (std::vector<mpz_class>{most, -most, dot(x, element(y, 2, x.size()))}));
  }
}

TEST(PaillierIpfe, OneInputTakesTheLargestValuesOnEveryInstructionSet) {
  const Parameters parameters{512, 1, 3, INT64_MAX, INT64_MAX};
  const Vector x{INT64_MAX, -INT64_MAX, INT64_MAX, 0, 0, 0, -1, 2, -3};
  const Vector y{INT64_MAX, -INT64_MAX, INT64_MAX, -INT64_MAX, 0, 5};
  std::vector<mpz_class> expected(6);
  for (std::size_t at = 0; at < 6; ++at) {
    expected[at] = dot(element(x, at / 2, 3), element(y, at % 2, 3));
  }
  std::optional<Limbs> first;
  test::for_each_isa([&] {
    const Dealer dealer(parameters, seed_from(2));
    const Limbs all = encrypt(parameters, dealer.encryption_key(0), x, {}, seed_from(3));
    EXPECT_EQ(all, first.value_or(all));
    first = all;
    const std::size_t size = parameters.ciphertext_limbs();
    const std::array rows{element(all, 0, size), element(all, 1, size), element(all, 2, size)};
    const auto keys = derive_keys(parameters, dealer.master_key(), y, std::nullopt);
    EXPECT_EQ(decrypt(parameters, dealer.master_key().n, keys, rows), expected);
    EXPECT_NE(bigint::to_mpz(rows[0].first(8)), bigint::to_mpz(rows[1].first(8)));
  });
}

// Figure 3 for one client, in plain GMP: it gives <x + u, y> modulo N.
TEST(PaillierIpfe, AClientAloneShowsOnlyAPaddedSum) {
  const Parameters parameters{512, 2, 2, 9, 9};
  const Round round(parameters, {3, -4, 5, 6}, "a");
  const MasterKey& master = round.dealer.master_key();
  const FunctionKey key = derive_keys(parameters, master, Vector{-2, 7, 1, 1}, "a")[0];
  const bigint::SquareRing ring(master.n);
  const mpz_class square = ring.n() * ring.n();
  const std::array<mpz_class, 3> exponents{-signed_value(element(key.d, 0, parameters.key_limbs())),
                                           -2, 7};
  mpz_class product = 1;
  for (std::size_t j = 0; j < 3; ++j) {
    mpz_class power = ring.value_of(element(round.ciphertexts[0], j, ring.width()));
    mpz_powm(power.get_mpz_t(), power.get_mpz_t(), exponents.at(j).get_mpz_t(), square.get_mpz_t());
    product = product * power % square;
  }
  const Limbs pads = pads_for(parameters, client_secret(master, 0), "a");
  const mpz_class padding = 7 * bigint::to_mpz(element(pads, 1, pad_limbs(parameters))) -
                            2 * bigint::to_mpz(element(pads, 0, pad_limbs(parameters)));
  const mpz_class shown = (padding - 34) % ring.n();
  EXPECT_EQ(product, 1 + (shown + ring.n()) % ring.n() * ring.n());
  EXPECT_NE(pads, pads_for(parameters, client_secret(master, 1), "a"));
}

// Whoever has the other clients' ciphertexts knows their sum less this z, modulo N.
TEST(PaillierIpfe, AMissingClientsPadIsNoMultipleOfItsWeight) {
  const Parameters parameters{512, 1, 1, 9, 1000};
  const Dealer dealer(parameters, seed_from(1));
  const mpz_class n = bigint::to_mpz(dealer.master_key().n);
  int multiples = 0;
  for (int round = 0; round < 50; ++round) {
    const auto keys =
        derive_keys(parameters, dealer.master_key(), Vector{1000}, std::to_string(round));
    const mpz_class z = bigint::to_mpz(keys[0].z);
    EXPECT_GT(z, n >> 20);
    multiples += z % 1000 == 0 ? 1 : 0;
  }
  EXPECT_LT(multiples, 3);
}

TEST(PaillierIpfe, WhatDoesNotBelongTogetherGivesNoNumber) {
  const Vector y{1, 2, 3, 4};
  Round round({512, 2, 2, 9, 9}, {3, -4, 5, 6}, "a");
  const std::vector<Limbs> good = round.ciphertexts;
  EXPECT_EQ(round.open(y, "a"), std::vector<mpz_class>{34});
  EXPECT_FALSE(round.open(y, "b"));
  round.ciphertexts[1] = round.encrypt_as(1, Vector{5, 6}, "b");
  EXPECT_FALSE(round.open(y, "a"));
  round.ciphertexts = {good[1], good[0]};
  EXPECT_FALSE(round.open(y, "a"));
  for (std::size_t limb = 0; limb < good[0].size(); limb += 8) {
    round.ciphertexts = good;
    round.ciphertexts[0][limb] ^= 1;
    EXPECT_FALSE(round.open(y, "a")) << limb;
  }
  std::ranges::fill(round.ciphertexts[0], 0);
  EXPECT_FALSE(round.open(y, "a"));
}

// Keys on disk hold only seeds, so these values may never change.
TEST(PaillierIpfe, SeedsExpandAsTheyAlwaysHave) {
  const Parameters parameters{2048, 2, 3, 1, 1};
  const MasterKey master{{}, seed_from(5)};
  const Limbs secrets = expand_secrets(parameters, master, 1);
  const Limbs pads = pads_for(parameters, client_secret(master, 1), "2026-Q4");
  EXPECT_EQ(to_hex(digest_of({bytes_of(secrets), bytes_of(pads)})).substr(0, 32),
            "a5eea4f7683c01b196bad035dba101b6");
}

TEST(PaillierIpfe, SecretsAreGaussianAndWideEnough) {
  const Parameters parameters{2048, 2, 20000, 1, 1};
  const MasterKey master{{}, seed_from(4)};
  const Limbs secrets = expand_secrets(parameters, master, 0);
  std::array<double, 5> moments{};
  int odd = 0;
  for (std::size_t j = 0; j < parameters.length; ++j) {
    const mpz_class secret = signed_value(element(secrets, j, parameters.key_limbs()));
    const double in_sigmas = std::ldexp(mpz_class(secret >> (5124 - 40)).get_d(), -40);
    for (std::size_t order = 1; order < moments.size(); ++order) {
      moments.at(order) += std::pow(in_sigmas, order) / 20000;
    }
    odd += mpz_tstbit(secret.get_mpz_t(), j % 5120);
  }
  EXPECT_NEAR(moments[1], 0, 0.03);
  EXPECT_NEAR(moments[2], 1, 0.04);
  EXPECT_NEAR(moments[4], 3, 0.3);
  EXPECT_NEAR(odd, 10000, 300);
  EXPECT_NE(secrets, expand_secrets(parameters, master, 1));
}

}  // namespace
}  // namespace fetool::paillier_ipfe
