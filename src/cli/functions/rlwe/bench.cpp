#include "cli/commands/bench.hpp"

#include <algorithm>

#include "cli/commands/kernel_bench.hpp"
#include "cli/functions/rlwe/settings.hpp"
#include "core/random/system.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::rlwe {
namespace {

Buffer<std::int32_t> random_values(std::size_t count, std::int64_t bound) {
  Buffer<std::uint32_t> words(count);
  random::Stream(random::fresh_seed(), 0, 0)
      .fill_below(words, static_cast<std::uint32_t>(2 * bound + 1));
  Buffer<std::int32_t> values(count);
  std::ranges::transform(words, values.begin(), [&](std::int64_t word) { return word - bound; });
  return values;
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  const Scheme scheme(settings_from_json(choose_params(options)).parameters);
  const Parameters& p = scheme.parameters;
  bench.settings = fmt::format("length {}, bounds {} and {}, degree {}", p.length, p.bound_x,
                               p.bound_y, p.degree);
  bench_transform("1000 forward NTTs, one thread", scheme.ring[0], p.degree, bench);
  bench_sampler("a million key samples, one thread", p.sigma1, bench);

  const KeyPair keys = bench.measure("setup", 4 * p.length * (scheme.ring.words() + p.degree),
                                     [&] { return generate_keys(scheme, random::fresh_seed()); });
  const auto y = random_values(p.length, p.bound_y);
  const auto function_keys = bench.measure("keygen", 4 * p.length + function_secret_size(p), [&] {
    return derive_function_keys(scheme, keys.master_key, y);
  });
  for (const std::size_t count : {std::size_t{1}, p.degree}) {
    const std::string size = count == 1 ? "one vector" : fmt::format("{} vectors", count);
    const auto x = random_values(count * p.length, p.bound_x);
    const Ciphertext ciphertext = bench.measure("encrypt " + size, ciphertext_size(p, count), [&] {
      return encrypt(scheme, keys.public_key, x, random::fresh_seed());
    });
    const auto products = bench.measure("decrypt " + size, 0,
                                        [&] { return decrypt(scheme, ciphertext, function_keys); });
    for (std::size_t j = 0; j < count; ++j) {
      std::int64_t expected = 0;
      for (std::size_t i = 0; i < p.length; ++i) {
        expected += std::int64_t{x[j * p.length + i]} * y[i];
      }
      Bench::require_correct(products[j] == expected, "decrypt");
    }
  }
}

}  // namespace fetool::rlwe
