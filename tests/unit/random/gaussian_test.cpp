#include "core/random/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

#include "cli/commands/presets.hpp"
#include "core/random/noise.hpp"
#include "core/schemes/paillier_ipfe/secrets.hpp"
#include "core/schemes/rlwe/parameters.hpp"
#include "random/fit.hpp"
#include "support/isa.hpp"

namespace fetool::random {
namespace {

using Samples = std::vector<std::int64_t>;

constexpr std::array expansions{Expansion::chacha, Expansion::aes};

Samples draw(double sigma, std::size_t count, Expansion expansion) {
  Samples samples(count);
  const NoiseKey key(test::seed_from(4), expansion);
  NoiseStream(key, 0, static_cast<std::uint64_t>(sigma) % 1000003).sample(Gaussian(sigma), samples);
  return samples;
}

// The ends of the range, both sides of each change of stride, and the widths in use.
std::set<double> tested_widths() {
  // The third is that of bgv and ckks, and the fourth that of the digits of Paillier's secrets.
  std::set<double> widths{Gaussian::least_sigma, Gaussian::most_sigma, 3.2, 0x1p36};
  widths.insert({3, 5.999, 12287, 12288, 98303, 98304, 0x1.7fp32, 0x1.8p32});
  for (const std::string& preset : preset_names("rlwe")) {
    for (const char* name : {"sigma1", "sigma2", "sigma3"}) {
      widths.insert(real_field(load_params("rlwe", preset), name, 1, 1e18));
    }
  }
  const rlwe::Parameters default_iris = rlwe::derive_parameters({16384, 1, 1});
  widths.insert({default_iris.sigma1, default_iris.sigma2, default_iris.sigma3});
  return widths;
}

class GaussianWidth : public ::testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Each, GaussianWidth, ::testing::ValuesIn(tested_widths()));

// Judges as `sigma` wide what `spoil` makes of samples that are `drawn_sigma` wide.
template <class Spoil = std::identity>
test::Faults gaussian_faults(double sigma, double drawn_sigma, Spoil spoil = {},
                             Expansion expansion = Expansion::chacha) {
  const NoiseKey key(test::seed_from(7), expansion);
  test::GaussianJudge judge(sigma);
  const Gaussian gaussian(drawn_sigma);
  Samples samples(4096);
  for (std::size_t row = 0; row < test::sample_count() / samples.size(); ++row) {
    NoiseStream(key, static_cast<std::uint16_t>(std::fmod(sigma, 65521)), row)
        .sample(gaussian, samples);
    for (const std::int64_t sample : samples) {
      judge.add(spoil(sample));
    }
  }
  return judge.faults();
}

TEST(SamplerFit, GaussiansOfEveryWidth) {
  for (const double sigma : tested_widths()) {
    EXPECT_EQ(gaussian_faults(sigma, sigma), test::Faults{}) << sigma;
    EXPECT_EQ(gaussian_faults(sigma, sigma, std::identity(), Expansion::aes), test::Faults{})
        << sigma;
  }
}

// The faults shrink as the samples grow. With 2^20, the width is wrong by 0.8%.
TEST(SamplerFit, GaussiansThatAreSlightlyWrongAreCaught) {
  const double root = std::sqrt(static_cast<double>(test::sample_count()));
  for (const double sigma : {3.2, 516752823.0}) {
    SCOPED_TRACE(sigma);
    const auto spoiled = [&](auto spoil) { return gaussian_faults(sigma, sigma, spoil); };
    const auto every = [&, done = 0L](double share) mutable {
      return ++done % std::lround(root / share) == 0;
    };
    EXPECT_TRUE(gaussian_faults(sigma, sigma * (1 + 8 / root)).contains("width"));
    EXPECT_TRUE(spoiled([rarely = every](std::int64_t z) mutable {
                  return rarely(10) ? std::abs(z) : z;
                }).contains("mean"));
    EXPECT_TRUE(spoiled([rarely = every](std::int64_t z) mutable {
                  return rarely(8) ? 0 : z;
                }).contains("shape"));
    EXPECT_TRUE(spoiled([rarely = every, last = 0L](std::int64_t z) mutable {
                  return last = rarely(10) ? last : z;
                }).contains("neighbours"));
    const auto cut = static_cast<std::int64_t>(3.9 * sigma);
    EXPECT_TRUE(
        spoiled([&](std::int64_t z) { return std::abs(z) > cut ? z / 2 : z; }).contains("tails"));
  }
  EXPECT_EQ(gaussian_faults(1e9, 1e9, [](std::int64_t z) { return z % 16 == 1 ? z - 1 : z; }),
            test::Faults{"low bits"});
}

// The top 40 bits of sigma, and bytes at the seams of the narrow samples and far below them.
TEST(SamplerFit, PailliersWideGaussian) {
  for (const std::size_t modulus_bits : {2048, 3072}) {
    const paillier_ipfe::Parameters parameters{modulus_bits, 1, 1024, 1, 1};
    const std::size_t top = paillier_ipfe::sigma_bits(modulus_bits);
    test::GaussianJudge judge(0x1p40);
    std::map<std::size_t, test::UniformJudge> bytes;
    for (const std::size_t place :
         {0UL, top / 2, top - 136, top - 128, top - 104, top - 72, top - 40}) {
      bytes.emplace(place, 256);
    }
    for (std::size_t client = 0; client < test::sample_count() / 16 / parameters.length; ++client) {
      const auto secrets = expand_secrets(parameters, {{}, test::seed_from(8)}, client);
      for (std::size_t j = 0; j < parameters.length; ++j) {
        const auto secret = bigint::element(secrets, j, parameters.key_limbs());
        judge.add(static_cast<std::int64_t>(bigint::bits_at(secret, top - 40, 48) << 16) >> 16);
        for (auto& [place, byte] : bytes) {
          byte.add(bigint::bits_at(secret, place, 8));
        }
      }
    }
    EXPECT_EQ(judge.faults(), test::Faults{}) << modulus_bits;
    for (const auto& [place, byte] : bytes) {
      EXPECT_EQ(byte.faults(), test::Faults{}) << modulus_bits << ", bit " << place;
    }
  }
}

// A wide sampler built by scaling a narrow one would fail this.
TEST_P(GaussianWidth, FillsItsLowBits) {
  for (const Expansion expansion : expansions) {
    const Samples samples = draw(GetParam(), 1 << 14, expansion);
    for (int bit = 0; std::ldexp(1, bit + 1) < GetParam(); ++bit) {
      const auto ones = std::ranges::count_if(samples, [&](auto z) { return (z >> bit & 1) != 0; });
      EXPECT_NEAR(static_cast<double>(ones), 8192, 320) << bit;
    }
  }
}

TEST_P(GaussianWidth, GivesTheSameBitsOnEveryInstructionSet) {
  for (const Expansion expansion : expansions) {
    const Samples expected = draw(GetParam(), 20001, expansion);
    test::for_each_isa([&] { EXPECT_EQ(draw(GetParam(), 20001, expansion), expected); });
  }
}

TEST_P(GaussianWidth, HasTheTableThatLongDoublesGive) {
  const Gaussian gaussian(GetParam());
  const kernels::GaussianTable& table = gaussian.table();
  const long double width = GetParam() * table.inverse_stride;
  const auto tail_from = [&](std::size_t first) {
    long double sum = 0;
    for (std::size_t x = 60; x-- > first;) {
      sum += std::exp(-static_cast<long double>(x * x) / (2 * width * width));
    }
    return sum;
  };
  for (std::size_t i = 0; i < table.threshold_count; ++i) {
    const long double expected = std::ldexp(tail_from(i + 1) / tail_from(0), 63);
    EXPECT_LE(std::abs(static_cast<long double>(INT64_MAX - table.thresholds[i]) - expected), 3);
  }
  EXPECT_GT(static_cast<double>(gaussian.largest_sample()), 8.5 * GetParam());
  EXPECT_LT(static_cast<double>(gaussian.largest_sample()), 10 * GetParam());
}

// Hands the kernel trials with chosen x, y and b, and coins just either side of the exact chance.
TEST_P(GaussianWidth, KeepsATrialWithTheStatedPrecision) {
  const kernels::GaussianTable table = Gaussian(GetParam()).table();
  const std::uint64_t stride = std::uint64_t{1} << table.stride_bits;
  std::array<std::uint64_t, 3 * kernels::gaussian_trials> words{};
  Samples expected;
  for (std::size_t trial = 0; trial < kernels::gaussian_trials; ++trial) {
    const std::uint64_t x = trial / 2 % (table.threshold_count + 1);
    const std::uint64_t y = (trial / 2 + 1) * 0x9e3779b97f4a7c15 >> 11 & (stride - 1);
    const std::uint64_t b = y == 0 ? 1 : trial / 4 % 2;
    const auto t = static_cast<long double>(y + b);
    const long double sigma = GetParam();
    const long double chance =
        std::exp(-t * (t + 2 * static_cast<long double>(stride * x)) / (2 * sigma * sigma));
    const bool keep = trial % 2 == 0;
    const auto coin = static_cast<std::uint64_t>(std::ldexp(chance, 52) + (keep ? -7 : 8));
    words[trial] = (x == 0 ? 0 : static_cast<std::uint64_t>(table.thresholds[x - 1]) + 1) << 1 | b;
    words[kernels::gaussian_trials + trial] = coin << 12 | (y & 0xfff);
    words[2 * kernels::gaussian_trials + trial] = y;
    if (keep) {
      expected.push_back((b == 1 ? 1 : -1) * static_cast<std::int64_t>(stride * x + y + b));
    }
  }
  test::for_each_isa([&] {
    Samples kept(kernels::gaussian_trials);
    kept.resize(kernels::active().gaussian(kept.data(), bytes_of(words).data(), table));
    EXPECT_EQ(kept, expected);
  });
}

// The same for the lean kernel, and to 2^-50. A column's low bits serve all its trials, so each
// batch tests one row: with a uniform number at either edge of x's range, and a coin at the edge of
// the chance. The other rows have the highest coin, and are refused.
TEST_P(GaussianWidth, TheLeanKernelDecidesByEveryBit) {
  constexpr std::size_t columns = kernels::lane_group;
  constexpr std::size_t trials = kernels::lean_trials;
  const kernels::GaussianTable table = Gaussian(GetParam()).table();
  const std::uint64_t stride = std::uint64_t{1} << table.stride_bits;
  const std::size_t offset_bytes = kernels::lean_offset_bytes(table.stride_bits);
  std::mt19937_64 generator(1);
  for (std::size_t batch = 0; batch < 64; ++batch) {
    Bytes bits(kernels::lean_batch_bytes(table.stride_bits), 0xff);
    const auto put = [&](std::size_t word, std::uint64_t value) {
      std::memcpy(&bits[4 * word], &value, 4);
    };
    for (std::size_t trial = 0; trial < trials; ++trial) {
      put(2 * columns + trials + trial, INT32_MAX);
    }
    Samples expected;
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t trial = batch % 16 * columns + column;
      const std::uint64_t x = (batch * columns + column) / 4 % (table.threshold_count + 1);
      const std::uint64_t lowest = x == 0 ? 0 : table.thresholds[x - 1] + 1;
      const std::uint64_t highest = x == table.threshold_count ? INT64_MAX : table.thresholds[x];
      const std::uint64_t uniform = column / 2 % 2 == 0 ? lowest : highest;
      const std::uint64_t offset = generator() | stride;
      const std::uint64_t b = offset & 1;
      const std::uint64_t t = (offset >> 1) % stride + b;
      const long double sigma = GetParam();
      const long double chance =
          std::exp(-static_cast<long double>(t) * static_cast<long double>(t + 2 * stride * x) /
                   (2 * sigma * sigma));
      const bool keep = column % 2 == 0;
      const auto coin = static_cast<std::uint64_t>(std::ldexp(chance, 52) + (keep ? -3 : 4));
      put(column, uniform << 1);
      put(columns + column, coin << 12);
      put(2 * columns + trial, uniform >> 31 ^ 1U << 31);
      put(2 * columns + trials + trial, coin >> 20 ^ 1U << 31);
      std::memcpy(&bits[8 * (columns + trials) + trial * offset_bytes], &offset, offset_bytes);
      if (keep) {
        expected.push_back((b == 1 ? 1 : -1) * static_cast<std::int64_t>(stride * x + t));
      }
    }
    test::for_each_isa([&] {
      Samples kept(trials);
      kept.resize(kernels::active().lean_gaussian(kept.data(), bits.data(), table));
      EXPECT_EQ(kept, expected) << batch;
    });
  }
}

// The bound on what sharing a column's low bits costs counts on this.
TEST_P(GaussianWidth, FewTopWordsTieWithTheTable) {
  const kernels::GaussianTable table = Gaussian(GetParam()).table();
  std::set<std::int64_t> tops;
  for (std::size_t i = 0; i < table.threshold_count; ++i) {
    tops.insert(table.thresholds[i] >> 31);
  }
  EXPECT_LE(tops.size(), 21);
}

}  // namespace
}  // namespace fetool::random
