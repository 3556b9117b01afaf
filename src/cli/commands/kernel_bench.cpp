#include "cli/commands/kernel_bench.hpp"

#include <algorithm>
#include <cmath>

#include "core/random/noise.hpp"
#include "core/random/system.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool {
namespace {

// Through the transform, a product with X must move each coefficient up one place.
bool multiplies_by_x(const ring::PrimeRing& ring, const Buffer<std::uint32_t>& polynomial) {
  Buffer<std::uint32_t> x(polynomial.size(), 0);
  x[1] = 1;
  ring.forward(x);
  ring.prepare(x);
  Buffer<std::uint32_t> product = polynomial;
  ring.forward(product);
  ring.multiply(product, product, x);
  ring.inverse(product);
  return (product.front() + polynomial.back()) % ring.prime() == 0 &&
         std::equal(product.begin() + 1, product.end(), polynomial.begin());
}

// Times one holder. The other's answers serve only to check the result.
void bench_sign_gate(Bench& bench) {
  constexpr std::size_t batches = 1024 / fss::batch_size;
  const fss::SignGate gate(16);
  const std::array seeds{random::fresh_seed(), random::fresh_seed()};
  random::Stream stream(random::fresh_seed(), 0, 0);
  std::array<Bytes, batches> corrections;
  std::array<fss::Batch<std::uint32_t>, batches> values{};
  std::array<fss::Batch<std::uint32_t>, batches> opened{};
  for (std::size_t batch = 0; batch < batches; ++batch) {
    corrections[batch].resize(gate.correction_bytes());
    gate.deal(seeds, batch, corrections[batch]);
    stream.fill_below(values[batch], gate.value_mask() + 1);
    opened[batch] = values[batch];
    for (const Seed& seed : seeds) {
      gate.mask(seed, batch * fss::batch_size, opened[batch]);
    }
  }
  const auto answers_of = [&](unsigned holder) {
    std::array<fss::Batch<std::uint8_t>, batches> answers{};
    for (std::size_t batch = 0; batch < batches; ++batch) {
      answers[batch] =
          gate.evaluate(holder, seeds[holder], batch, corrections[batch], opened[batch]);
    }
    return answers;
  };
  const auto first = bench.measure("1024 comparisons of 16 bits", 0, [&] { return answers_of(0); });
  const auto second = answers_of(1);
  for (std::size_t batch = 0; batch < batches; ++batch) {
    for (std::size_t lane = 0; lane < fss::batch_size; ++lane) {
      const bool is_negative = values[batch][lane] > gate.value_mask() / 2;
      Bench::require_correct((first[batch][lane] == second[batch][lane]) == is_negative,
                             "the comparison");
    }
  }
}

void bench_kernels(const Options& /*options*/, Bench& bench) {
  constexpr std::size_t degree = 4096;
  constexpr std::uint32_t prime = (1U << 30) - (1U << 18) + 1;
  bench.settings = "each on one thread";
  bench_transform("1000 forward NTTs of 4096 x 30 bits", ring::PrimeRing(degree, prime), degree,
                  bench);
  bench_sampler("a million Gaussian samples, sigma 226", 226, bench);
  bench_sign_gate(bench);
}

}  // namespace

Workflow kernels_benchmark() {
  return {.name = "kernels", .bench = bench_kernels};
}

void bench_transform(std::string name, const ring::PrimeRing& ring, std::size_t degree,
                     Bench& bench) {
  constexpr int repeats = 1000;
  Buffer<std::uint32_t> start(degree);
  random::Stream(random::fresh_seed(), 0, 0).fill_below(start, ring.prime());
  Buffer<std::uint32_t> limb;
  bench.time(
      std::move(name), 0, [&] { limb = start; },
      [&] {
        for (int i = 0; i < repeats; ++i) {
          ring.forward(limb);
        }
      });
  for (int i = 0; i < repeats; ++i) {
    ring.inverse(limb);
  }
  Bench::require_correct(limb == start && multiplies_by_x(ring, start), "the NTT");
}

void bench_sampler(std::string name, double sigma, Bench& bench) {
  const random::Gaussian gaussian(sigma);
  Buffer<std::int64_t> samples(4000);
  const random::NoiseKey key(random::fresh_seed(), random::quickest_expansion());
  random::NoiseStream stream(key, 0, 0);
  bench.time(
      std::move(name), 0, [] {},
      [&] {
        for (int i = 0; i < 250; ++i) {
          stream.sample(gaussian, samples);
        }
      });
  double ratio = 0;  // Of the variance to what it should be.
  for (const std::int64_t sample : samples) {
    ratio += std::pow(static_cast<double>(sample) / sigma, 2) / 4000;
  }
  Bench::require_correct(ratio > 0.8 && ratio < 1.2, "the sampler");
}

}  // namespace fetool
