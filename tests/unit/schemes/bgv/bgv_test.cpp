#include <algorithm>
#include <numeric>
#include <random>

#include <gmpxx.h>

#include "core/schemes/bgv/decrypt.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "support/isa.hpp"
#include "support/statistics.hpp"
#include "support/support.hpp"

namespace fetool::bgv {
namespace {

using Rows = std::vector<std::int32_t>;
using Shares = std::vector<std::uint32_t>;

Parameters parameters_with(unsigned plain_bits, std::size_t degree = 4096) {
  return {degree, {136888321, 133644289, 133513217, 132825089}, plain_bits};
}

Slots first_slots(std::size_t count) {
  Slots slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

mpz_class modulus_of(const ring::Ring& ring) {
  mpz_class modulus = 1;
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    modulus *= ring[limb].prime();
  }
  return modulus;
}

// The centred number whose residues are entry `index` of each limb.
mpz_class centred_number(const ring::Ring& ring, const Shares& residues, std::size_t index) {
  const mpz_class modulus = modulus_of(ring);
  mpz_class number = modulus / 2;
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    const mpz_class prime = ring[limb].prime();
    const mpz_class cofactor = modulus / prime;
    mpz_class inverse;
    mpz_invert(inverse.get_mpz_t(), cofactor.get_mpz_t(), prime.get_mpz_t());
    number += cofactor * inverse * ring.limb(residues, limb)[index];
  }
  return number % modulus - modulus / 2;
}

struct Scheme {
  Scheme(const Parameters& parameters, std::size_t length, std::size_t width)
      : context(parameters, Layout(parameters.degree, length, width)),
        keys(generate_keys(context, next_seed())) {}

  Seed next_seed() {
    Seed seed;
    std::ranges::generate(seed, [&] { return static_cast<std::uint8_t>(generator()); });
    return seed;
  }
  Rows random_rows(std::size_t count) {
    Rows rows(count * context.layout().length);
    std::ranges::generate(rows, [&] { return static_cast<int>(generator() % 513) - 256; });
    return rows;
  }
  Bundle block_of(std::span<const std::int32_t> rows) {
    return encrypt_templates(context, keys.public_key, rows, next_seed()).at(0);
  }

  // Through the forms in which blocks are stored and scores travel.
  EncryptedScores scores_of(const Rows& probe, const Bundle& block, const Slots& slots) {
    std::vector<ByteWriter> slabs(block.slabs().count);
    for (std::size_t slab = 0; slab < slabs.size(); ++slab) {
      block.write_slab(slabs[slab], slab);
    }
    std::vector<EncryptedScores> scores;
    score(
        context, encrypt_probes(context, keys.public_key, probe, next_seed()), {&slots, 1},
        [&](std::size_t, std::size_t slab) { return slabs[slab].view(); }, scores);
    ByteWriter sent;
    write_scores(sent, context, scores.at(0));
    ByteReader in(sent.view(), "scores");
    EncryptedScores received;
    read_scores(in, context, received);
    in.expect_end();
    return received;
  }

  Shares share_of(unsigned holder, const EncryptedScores& scores) const {
    Shares shares(scores.slots.size());
    Decryptor(context, keys.shares[holder]).share_scores(scores, shares);
    return shares;
  }

  void expect_inner_products(const Bundle& block, const Rows& rows, const Slots& slots) {
    const Rows probe = random_rows(1);
    const EncryptedScores scores = scores_of(probe, block, slots);
    const Shares first = share_of(0, scores);
    const Shares second = share_of(1, scores);
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const std::int64_t plain =
          std::inner_product(probe.begin(), probe.end(), &rows[slots[i] * probe.size()], 0L);
      ASSERT_EQ((first[i] + second[i] - plain) % (1L << context.plain_bits()), 0) << slots[i];
    }
  }

  std::mt19937 generator{1};
  Context context;
  Keys keys;
};

TEST(Bgv, SharesAddUpToTheInnerProductsUnderEveryPackingAndInstructionSet) {
  for (const auto& [length, width] :
       {std::pair{1, 1}, {64, 1}, {130, 13}, {130, 16}, {512, 512}, {2050, 2050}, {2050, 41}}) {
    SCOPED_TRACE(fmt::format("{} in parts of {}", length, width));
    Scheme scheme(parameters_with(22), length, width);
    const std::size_t slots = scheme.context.layout().slots;
    const Rows rows = scheme.random_rows(slots);
    const Bundle block = scheme.block_of(rows);
    test::for_each_isa([&] { scheme.expect_inner_products(block, rows, first_slots(slots)); });
  }
}

TEST(Bgv, TemplatesAddedToABlockLandInTheirSlots) {
  Scheme scheme(parameters_with(18), 100, 50);
  const Rows rows = scheme.random_rows(81);
  Bundle block = scheme.block_of(std::span(rows).first(300));
  block.add(scheme.block_of(std::span(rows).subspan(300, 100)), 3);
  block.add(scheme.block_of(std::span(rows).subspan(400)), 4);
  scheme.expect_inner_products(block, rows, first_slots(81));
  scheme.expect_inner_products(block, rows, {3, 80});
}

TEST(Bgv, ReencryptedSharesAddUpToTheKeptTemplatesUnderTheNewKey) {
  Scheme scheme(parameters_with(22), 30, 8);
  const Rows rows = scheme.random_rows(4);
  const Bundle old_block = scheme.block_of(rows);
  const Keys old_keys =
      std::exchange(scheme.keys, generate_keys(scheme.context, scheme.next_seed()));
  std::vector<Bundle> halves;
  for (const KeyShare& share : old_keys.shares) {
    Rows shares(60);
    for (std::size_t part = 0; part < scheme.context.layout().parts; ++part) {
      Decryptor(scheme.context, share).share_templates(old_block, part, {1, 3}, shares);
    }
    halves.push_back(scheme.block_of(shares));
  }
  halves[0].add(halves[1], 0);
  Rows kept(rows.size());
  std::copy_n(&rows[30], 30, kept.data());
  std::copy_n(&rows[90], 30, &kept[30]);
  scheme.expect_inner_products(halves[0], kept, first_slots(4));
}

TEST(Bgv, OneHoldersShareOfEqualScoresIsUniform) {
  Scheme scheme(parameters_with(18), 1, 1);
  const auto scores = scheme.scores_of({1}, scheme.block_of(Rows(4096, 1)), first_slots(4096));
  for (const unsigned holder : {0, 1}) {
    EXPECT_TRUE(test::byte_looks_uniform(scheme.share_of(holder, scores), 0));
    EXPECT_TRUE(test::byte_looks_uniform(scheme.share_of(holder, scores), 10));
  }
}

TEST(Bgv, CentredReductionEqualsBigIntegerArithmeticEvenBesideHalfTheModulus) {
  const Context context(parameters_with(31, 256), Layout(256, 1, 1));
  const ring::Ring& ring = context.ring();
  Shares residues(ring.words());
  random::Stream stream(test::seed_from(1), 0, 0);
  ring.sample_uniform(residues, stream);
  const mpz_class modulus = modulus_of(ring);
  const std::vector<mpz_class> edges{0, 1, modulus - 1, modulus / 2 - 1000000,
                                     modulus / 2 + 1000000};
  for (std::size_t i = 0; i < edges.size() * ring.limbs(); ++i) {
    ring.limb(residues, i % 4)[i / 4] =
        static_cast<std::uint32_t>(mpz_fdiv_ui(edges[i / 4].get_mpz_t(), ring[i % 4].prime()));
  }
  Shares scratch = residues;
  Shares reduced(256);
  context.reduce_centred(reduced, scratch);
  for (std::size_t i = 0; i < reduced.size(); ++i) {
    ASSERT_EQ(reduced[i], mpz_fdiv_ui(centred_number(ring, residues, i).get_mpz_t(), 1U << 31))
        << i;
  }
}

TEST(Bgv, TheNoiseOfABlockFilledOneAtATimeIsJustWithinTheEstimate) {
  const Parameters parameters = parameters_with(22);
  Scheme scheme(parameters, 32, 16);
  Bundle block = scheme.block_of(scheme.random_rows(1));
  for (std::size_t slot = 1; slot < 256; ++slot) {
    block.add(scheme.block_of(scheme.random_rows(1)), slot);
  }
  const EncryptedScores scores = scheme.scores_of(scheme.random_rows(1), block, first_slots(256));

  const ring::Ring& ring = scheme.context.ring();
  Shares noise(ring.words());
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    const ring::Residues sum = ring.limb(noise, i);
    for (const KeyShare& share : scheme.keys.shares) {
      ring[i].multiply(sum, ring.limb(scores.terms, 4 + i), ring.limb(share.linear, i), sum);
      ring[i].multiply(sum, ring.limb(scores.terms, 8 + i), ring.limb(share.square, i), sum);
    }
    ring[i].inverse(sum);
    for (std::size_t slot = 0; slot < 256; ++slot) {
      sum[slot] = (sum[16 * slot] + scores.constants[256 * i + slot]) % ring[i].prime();
    }
  }
  double variance = 0;
  for (std::size_t slot = 0; slot < 256; ++slot) {
    variance += std::pow(centred_number(ring, noise, slot).get_d(), 2) / 256;
  }
  const double estimate = score_noise_bits(parameters, scheme.context.layout());
  EXPECT_LT(std::log2(variance) / 2, estimate);
  EXPECT_GT(std::log2(variance) / 2, estimate - 0.6);  // Less would mean that an error is missing.
}

TEST(Bgv, RefusesAModulusThatIsNotOneModuloT) {
  test::expect_error(Failure::bad_input, "not 1 modulo 2^18",
                     [] { check_parameters({4096, {136888321, 133513217}, 18}); });
}

}  // namespace
}  // namespace fetool::bgv
