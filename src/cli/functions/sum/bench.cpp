#include "cli/commands/bench.hpp"

#include "cli/functions/pairing/bench.hpp"
#include "cli/functions/sum/settings.hpp"
#include "core/random/system.hpp"

namespace fetool::sum {

// One block at most, since a longer vector is only more of them.
void bench(const Options& options, Bench& bench) {
  Options sized = options;
  for (const auto& [name, typical] :
       {std::pair("clients", "10"), {"length", "65536"}, {"bound-x", "8"}}) {
    sized.set(name, options.text(name).value_or(typical));
  }
  Parameters p = settings_from_json(choose_params(sized)).parameters;
  p.length = p.values_in(0);
  bench.settings = fmt::format("{} clients, a block of {} values of {} bytes", p.clients, p.length,
                               p.word_size());
  const Seed master = random::fresh_seed();
  const auto pad_of = [&](std::size_t client) {
    return pad_seed(client_secret(master, client), "bench", "round");
  };
  const auto x = pairing::random_row(p.length, p.bound);
  const SecretBytes first = bench.measure("encrypt, one client", p.size_of(0),
                                          [&] { return encrypt_block(p, pad_of(0), 0, x); });
  const SecretBytes key = bench.measure("keygen", p.size_of(0), [&] {
    std::vector<Seed> pads;
    while (pads.size() < p.clients) {
      pads.push_back(pad_of(pads.size()));
    }
    return key_block(p, pads, 0);
  });
  SecretBytes others(first.size(), 0);
  for (std::size_t client = 1; client < p.clients; ++client) {
    add_block(p, others, encrypt_block(p, pad_of(client), 0, x));
  }
  SecretBytes total;
  bench.time("add one ciphertext", 0, [&] { total = others; }, [&] { add_block(p, total, first); });
  SecretBuffer<std::int64_t> sums(p.length);
  const bool opened = bench.measure("decrypt the total", 0,
                                    [&] { return open_block(p, total, key, p.clients, sums); });
  const auto by_all = [&](std::int64_t value) {
    return value * static_cast<std::int64_t>(p.clients);
  };
  Bench::require_correct(opened && std::ranges::equal(sums, x, {}, {}, by_all), "decrypt");
}

}  // namespace fetool::sum
