#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <rapidcheck.h>

#include "cli/commands/presets.hpp"
#include "cli/functions/rlwe/settings.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/format/sodium.hpp"
#include "core/math/ring/primes.hpp"
#include "core/schemes/rlwe/masks.hpp"
#include "core/schemes/rlwe/serial.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::rlwe {
namespace {

using Values = std::vector<std::int32_t>;

Parameters preset(const std::string& name) {
  return settings_from_json(load_params("rlwe", name)).parameters;
}

// All at plus the bound, all at minus, then random signs of the bound.
Values at_the_bounds(std::size_t count, std::size_t length, std::int64_t bound) {
  std::mt19937 generator(static_cast<unsigned>(count));
  Values values(count * length);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool negative = i / length < 2 ? i / length == 1 : generator() % 2 == 1;
    values[i] = static_cast<std::int32_t>(negative ? -bound : bound);
  }
  return values;
}

SecretBuffer<std::int64_t> plain_products(const Values& x, const Values& y, std::size_t length) {
  SecretBuffer<std::int64_t> products;
  for (std::size_t k = 0; k < y.size(); k += length) {
    for (std::size_t j = 0; j < x.size(); j += length) {
      std::int64_t& sum = products.emplace_back(0);
      for (std::size_t i = 0; i < length; ++i) {
        sum += std::int64_t{x[j + i]} * y[k + i];
      }
    }
  }
  return products;
}

SecretBytes to_bytes(const Scheme& scheme, const Ciphertext& ciphertext) {
  ByteWriter bytes;
  write_ciphertext(bytes, scheme, ciphertext);
  return bytes.take();
}

void expect_exact(const Scheme& scheme, const KeyPair& keys, std::size_t count) {
  const Parameters& p = scheme.parameters;
  const Values x = at_the_bounds(count, p.length, p.bound_x);
  const Values y = at_the_bounds(3, p.length, p.bound_y);
  const SecretBytes bytes =
      to_bytes(scheme, encrypt(scheme, keys.public_key, x, test::seed_from(2)));
  EXPECT_EQ(bytes.size(), ciphertext_size(p, count));
  ByteReader in(bytes, "x");
  EXPECT_EQ(decrypt(scheme, read_ciphertext(in, scheme),
                    derive_function_keys(scheme, keys.master_key, y)),
            plain_products(x, y, p.length))
      << count << " vectors";
}

// The coefficients of a polynomial's first limb, centred.
std::vector<double> centred(const ring::PrimeRing& ring, Buffer<std::uint32_t> evaluations) {
  ring.inverse(evaluations);
  std::vector<double> values;
  for (const std::uint32_t residue : evaluations) {
    values.push_back(residue > ring.prime() / 2 ? 0.0 + residue - ring.prime() : residue);
  }
  return values;
}

template <class Range>
void expect_width(const Range& samples, double sigma) {
  double second = 0;
  double fourth = 0;
  for (const auto sample : samples) {
    second += std::pow(static_cast<double>(sample) / sigma, 2);
    fourth += std::pow(static_cast<double>(sample) / sigma, 4);
  }
  const auto count = static_cast<double>(samples.size());
  EXPECT_NEAR(second / count, 1, 5 * std::sqrt(2 / count));
  EXPECT_NEAR(fourth / count, 3, 5 * std::sqrt(96 / count));
}

class RlwePreset : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, RlwePreset, ::testing::ValuesIn(preset_names("rlwe")));

TEST_P(RlwePreset, IsExactAtTheBoundsOnEveryInstructionSet) {
  const Scheme scheme(preset(GetParam()));
  test::for_each_isa([&] {
    const KeyPair keys = generate_keys(scheme, test::seed_from(1));
    expect_exact(scheme, keys, 3);
    expect_exact(scheme, keys, 21);
  });
}

TEST(Rlwe, IsExactForEverySizeOfBatch) {
  const Scheme scheme(derive_parameters({35, 1000, 77}));
  const KeyPair keys = generate_keys(scheme, test::seed_from(1));
  const std::size_t n = scheme.ring.degree();
  for (const std::size_t count : std::vector<std::size_t>{1, 4, 5, 16, 17, 2049, n - 1, n}) {
    expect_exact(scheme, keys, count);
  }
}

TEST(Rlwe, IsExactForDerivedSetsUpToTheLimits) {
  for (const Task& task : {Task{1, 1, 1}, Task{1, 1, INT32_MAX}, Task{2, 1 << 21, 1 << 30},
                           Task{300, 100'000, 100'000}}) {
    const Scheme scheme(derive_parameters(task));
    EXPECT_GE(estimate_security(scheme.parameters).classical, 128);
    expect_exact(scheme, generate_keys(scheme, test::seed_from(1)), 6);
  }
  for (const Task& task :
       {Task{4, 1 << 30, 1}, Task{1, 1, 1L << 31}, Task{1 << 20, 1 << 21, 1 << 21}}) {
    test::expect_error(Failure::bad_input, "too large", [&] { derive_parameters(task); });
  }
}

TEST(Rlwe, MatchesPlainArithmeticOnRandomVectors) {
  const Scheme scheme(derive_parameters({9, 50, 20}));
  const KeyPair keys = generate_keys(scheme, test::seed_from(1));
  const auto vector_within = [](int bound) {
    return rc::gen::container<Values>(9, rc::gen::resize(100, rc::gen::inRange(-bound, bound + 1)));
  };
  EXPECT_TRUE(rc::check([&](std::uint8_t seed) {
    const Values x = *vector_within(50);
    const Values y = *vector_within(20);
    const auto found = decrypt(scheme, encrypt(scheme, keys.public_key, x, test::seed_from(seed)),
                               derive_function_keys(scheme, keys.master_key, y));
    RC_ASSERT(found.front() == plain_products(x, y, 9).front());
  }));
}

// Tokens hold only a seed, so a change to this digest would lock every enrolled person out.
TEST(Rlwe, ASeedGivesTheSameBitsEverywhere) {
  const Scheme scheme(preset("low"));
  const Values x = at_the_bounds(7, 64, 2);
  const auto digest_for = [&](auto make, random::Expansion expansion) {
    const KeyPair keys = make(scheme, test::seed_from(1), expansion);
    const SecretBytes ciphertext =
        to_bytes(scheme, encrypt(scheme, keys.public_key, x, test::seed_from(2), expansion));
    const auto function_keys = derive_function_keys(scheme, keys.master_key, x);
    return to_hex(digest_of({ciphertext, bytes_of(function_keys.back().secret)}));
  };
  std::size_t threads = 0;
  test::for_each_isa([&] {
    set_thread_count(1 + 2 * threads++);
    for (const auto make : {generate_keys, keys_on_demand}) {
      EXPECT_EQ(digest_for(make, random::Expansion::chacha),
                "9521d85d05d21da5a21e65a11ef4b0951cadc722d3d112a91770dfb766bde1b0");
      EXPECT_EQ(digest_for(make, random::Expansion::aes),
                "c21ba14dd435f47e4d8b0f678546c4d6768cc6c2c4d52176560d9cd610ddcd1b");
    }
  });
}

// The holder of a seed skips the public key for a small batch. The last task here has three rows.
TEST(Rlwe, ASeedEncryptsExactlyAsItsPublicKeyDoes) {
  const Scheme scheme(derive_parameters({19, 3, 3}));
  test::for_each_isa([&] {
    const auto expansion = random::quickest_expansion();
    const PublicKey held = generate_keys(scheme, test::seed_from(1), expansion).public_key;
    const PublicKey seeded = keys_on_demand(scheme, test::seed_from(1), expansion).public_key;
    for (const std::size_t count : {1, 2, 31, 96, 97, 256}) {
      EXPECT_EQ(SeedMasks::serves(scheme, seeded, count), count <= 96);
      const Values x = at_the_bounds(count, 19, 3);
      EXPECT_TRUE(to_bytes(scheme, encrypt(scheme, seeded, x, test::seed_from(2))) ==
                  to_bytes(scheme, encrypt(scheme, held, x, test::seed_from(2))))
          << count;
    }
  });
}

TEST(Rlwe, KeyRowsDifferAndHaveTheirWidth) {
  const Scheme scheme(preset("standard"));
  const ring::PrimeRing& ring = scheme.ring[0];
  const std::size_t n = scheme.ring.degree();
  const KeyPair keys = generate_keys(scheme, test::seed_from(1));
  const Buffer<std::uint32_t> a = expand_a(scheme, keys.public_key.a_seed);
  std::set<std::vector<double>> distinct;
  std::vector<double> secrets;
  std::vector<double> errors;
  for (std::size_t row = 0; row < 64; ++row) {
    const auto s =
        keys.master_key.block(row / rows_per_block, 0).subspan(row % rows_per_block * n, n);
    Buffer<std::uint32_t> rest(n);
    ring.reduce(rest, std::vector<std::int64_t>(s.begin(), s.end()));
    ring.forward(rest);
    ring.multiply(rest, rest, scheme.ring.limb(a, 0));
    ring.subtract(rest, keys.public_key.row(row, 0).first(n), rest);
    const std::vector<double> e = centred(ring, rest);
    distinct.insert({e, {s.begin(), s.end()}});
    secrets.insert(secrets.end(), s.begin(), s.end());
    errors.insert(errors.end(), e.begin(), e.end());
  }
  EXPECT_EQ(distinct.size(), 128U);
  expect_width(secrets, scheme.parameters.sigma1);
  expect_width(errors, scheme.parameters.sigma1);
}

// Under a public key of zeros and ones, the ciphertext of zeros shows its own randomness.
TEST(Rlwe, EncryptionNoiseHasItsWidths) {
  Parameters p = derive_parameters({34, 1, 1});
  p.primes =
      ring::primes_for_modulus(119.9, p.degree);  // Wide enough for one limb to hold a sample.
  const Scheme scheme(p);
  const ring::PrimeRing& ring = scheme.ring[0];
  const std::size_t n = p.degree;
  const Buffer<std::uint32_t> zero(scheme.ring.words(), 0);
  const Buffer<std::uint32_t> one(scheme.ring.words(), 1);
  const Values x(n * p.length, 0);
  const auto entries_under = [&](const Buffer<std::uint32_t>& row) {
    const PublicKey key{Seed(), [&](std::size_t, std::size_t) { return ring::ConstResidues(row); }};
    return encrypt(scheme, key, x, test::seed_from(3));
  };
  const Ciphertext just_f = entries_under(zero);
  const Ciphertext r_and_f = entries_under(one);

  std::set<std::vector<double>> rows;
  for (std::size_t i = 0; i < p.length; ++i) {
    const auto entries = just_f.entries(0).subspan(i * n, n);
    Buffer<std::uint32_t> f(entries.begin(), entries.end());
    ring.forward(f);
    expect_width(*rows.insert(centred(ring, f)).first, p.sigma3);
  }
  EXPECT_EQ(rows.size(), p.length);

  Buffer<std::uint32_t> r(n);
  ring.subtract(r, r_and_f.entries(0).first(n), just_f.entries(0).first(n));
  ring.forward(r);
  expect_width(centred(ring, r), p.sigma2);
  Buffer<std::uint32_t> f0(n);
  const Buffer<std::uint32_t> a = expand_a(scheme, Seed());
  ring.multiply(f0, r, scheme.ring.limb(a, 0));
  ring.subtract(f0, scheme.ring.limb(just_f.ct0, 0), f0);
  expect_width(centred(ring, f0), p.sigma2);
  EXPECT_NE(centred(ring, f0), centred(ring, r));
}

TEST(Rlwe, AWrongKeyOrAnAlteredEntryGivesAnErrorNotANumber) {
  const Scheme scheme(preset("low"));
  const KeyPair keys = generate_keys(scheme, test::seed_from(1));
  const Values x = at_the_bounds(2, 64, 2);
  Ciphertext ciphertext = encrypt(scheme, keys.public_key, x, test::seed_from(2));
  const auto expect_no_number = [&](const KeyPair& pair) {
    test::expect_error(Failure::bad_input, "does not decrypt", [&] {
      decrypt(scheme, ciphertext, derive_function_keys(scheme, pair.master_key, x));
    });
  };
  expect_no_number(generate_keys(scheme, test::seed_from(9)));
  ciphertext.entries(1)[5] ^= 1;
  expect_no_number(keys);
  test::expect_error(Failure::bad_input, "beyond", [&] {
    encrypt(scheme, keys.public_key, at_the_bounds(1, 64, 3), test::seed_from(2));
  });
}

// The security figures are the ones that the paper claims.
TEST(Rlwe, PresetsHaveThePapersModuliAndSecurity) {
  struct Published {
    const char* name;
    double modulus_bits;
    double quantum_bits;
  };
  for (const auto& [name, modulus_bits, quantum_bits] :
       {Published{"standard", 85.9872, 119.2}, Published{"high", 100.3693, 246.2},
        Published{"biometric-standard", 82.9976, 125}, Published{"biometric-high", 84.5913, 305}}) {
    const Parameters p = preset(name);
    EXPECT_LE(ring::modulus_bits(p.primes), modulus_bits) << name;
    EXPECT_GT(ring::modulus_bits(p.primes), modulus_bits - 0.01) << name;
    EXPECT_NEAR(estimate_security(p).quantum, quantum_bits, 1) << name;
  }
}

}  // namespace
}  // namespace fetool::rlwe
