#include "cli/commands/presets.hpp"
#include "core/math/bigint/limbs.hpp"
#include "core/math/pairing/curve.hpp"
#include "core/random/ternary.hpp"
#include "core/schemes/ckks/context.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "random/fit.hpp"
#include "support/isa.hpp"

namespace fetool::random {
namespace {

using test::Faults;

// `draw` fills a vector with values that should be uniform below the bound.
template <class Value, class Draw>
Faults uniform_faults(std::uint64_t bound, std::size_t count, Draw draw) {
  test::UniformJudge judge(bound);
  Stream stream(test::seed_from(5), 0, bound % 1000003);
  std::vector<Value> values(4001);
  for (std::size_t done = 0; done < count; done += values.size()) {
    draw(stream, values);
    for (const Value value : values) {
      judge.add(value);
    }
  }
  return judge.faults();
}

Faults residue_faults(std::uint32_t bound, std::uint32_t drawn_below) {
  return uniform_faults<std::uint32_t>(bound, test::sample_count(), [&](Stream& stream, auto& out) {
    stream.fill_below(out, drawn_below);
    if (drawn_below > bound) {
      for (std::uint32_t& value : out) {
        value %= bound;
      }
    }
  });
}

TEST(SamplerFit, ResiduesAreUniformBelowEveryPresetsPrimes) {
  const ckks::Parameters chain = ckks::make_parameters(8192, 1, 1);
  std::set<std::uint32_t> primes{5, chain.chain[0], chain.special[0]};
  for (const char* scheme : {"rlwe", "monchi"}) {
    for (const std::string& preset : preset_names(scheme)) {
      const std::vector<std::uint32_t> more = words_field(load_params(scheme, preset), "primes");
      primes.insert(more.begin(), more.end());
    }
  }
  EXPECT_GT(primes.size(), 15U);
  for (const std::uint32_t prime : primes) {
    EXPECT_EQ(residue_faults(prime, prime), Faults{}) << prime;
  }
}

TEST(SamplerFit, ResiduesThatAreSlightlyWrongAreCaught) {
  constexpr std::uint32_t prime = 404717569;
  EXPECT_EQ(residue_faults(prime, UINT32_MAX), Faults{"high bits"});  // Reduced, not rejected.
  EXPECT_EQ(residue_faults(prime, prime - prime / 500), Faults{"high bits"});
}

// Each three in a row are one of 27 values, which shows dependence too.
Faults ternary_faults(std::size_t zeroed_every) {
  std::vector<std::int64_t> samples;
  return uniform_faults<std::int64_t>(27, test::sample_count(), [&](Stream& stream, auto& out) {
    samples.resize(3 * out.size());
    sample_ternary(stream, samples);
    for (std::size_t i = zeroed_every; i < samples.size(); i += zeroed_every) {
      samples[i] = 0;
    }
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = 9 * samples[3 * i] + 3 * samples[3 * i + 1] + samples[3 * i + 2] + 13;
    }
  });
}

TEST(SamplerFit, TernaryValuesAreUniformAndAFewMoreZerosAreCaught) {
  EXPECT_EQ(ternary_faults(SIZE_MAX), Faults{});
  EXPECT_TRUE(ternary_faults(100).contains("high bits"));
}

// `draw` gives a number of several limbs. Judges 40 bits at its top, and at its bottom.
template <class Draw>
void expect_uniform_below(bigint::LimbView bound, Draw draw) {
  const std::size_t top = mpz_sizeinbase(bigint::to_mpz(bound).get_mpz_t(), 2) - 40;
  test::UniformJudge high(bigint::bits_at(bound, top, 40) + 1);
  test::UniformJudge low(std::uint64_t{1} << 40);
  Stream stream(test::seed_from(6), 0, top);
  for (std::size_t i = 0; i < test::sample_count() / 16; ++i) {
    const auto number = draw(stream);
    high.add(bigint::bits_at(number, top, 40));
    low.add(bigint::bits_at(number, 0, 40));
  }
  EXPECT_EQ(high.faults(), Faults{});
  EXPECT_EQ(low.faults(), Faults{});
}

TEST(SamplerFit, BigIntegersAreUniform) {
  // The masks of ltp, and for both sizes of Paillier modulus, an N and a quarter of one.
  for (const std::size_t bits : {67, 2046, 2048, 3070, 3072}) {
    SCOPED_TRACE(bits);
    const mpz_class bound = (mpz_class(1) << bits) / 7 * 5;
    expect_uniform_below(bigint::to_limbs(bound, bigint::limbs_for(bits)),
                         [&](Stream& stream) { return bigint::random_below(bound, stream); });
  }
}

TEST(SamplerFit, ScalarsAreUniformOnBothCurves) {
  for (const std::string& name : pairing::curve_names()) {
    SCOPED_TRACE(name);
    const auto& order = pairing::find_curve(name)->order();
    expect_uniform_below(order.prime,
                         [&](Stream& stream) { return pairing::Scalar(order, stream).number(); });
  }
}

TEST(SamplerFit, TheShuffleSendsAPositionAnywhere) {
  const ltp::Probe position(1, 12345);
  const auto images = [&](Stream& stream, auto& out) {
    paillier_face::ShuffleKey key;
    for (std::uint32_t& image : out) {
      stream.fill(key);
      image = paillier_face::shuffle_probe(position, key)[0];
    }
  };
  EXPECT_EQ(uniform_faults<std::uint32_t>(ltp::reference_size, test::sample_count() / 16, images),
            Faults{});
}

}  // namespace
}  // namespace fetool::random
