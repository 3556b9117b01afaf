#include "cli/commands/bench.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/clients.hpp"
#include "cli/functions/paillier/settings.hpp"
#include "core/random/system.hpp"

namespace fetool::paillier {
namespace {

using namespace paillier_ipfe;

// Table 3 of the FENTEC report D5.3: twelve FPGA cores at 2048 bits.
struct ReportedSize {
  const char* name;
  const char* clients;
  const char* length;
  int encrypt_milliseconds;
  int decrypt_milliseconds;
};

constexpr std::array<ReportedSize, 3> table_3{{{"small", "4", "16", 360, 487},
                                               {"medium", "16", "32", 540, 1234},
                                               {"large", "64", "64", 1080, 4328}}};

SecretBuffer<std::int64_t> values_at_bound(std::size_t count, std::int64_t bound) {
  Bytes signs(count);
  random::system_bytes(signs);
  SecretBuffer<std::int64_t> values(count);
  std::ranges::transform(signs, values.begin(),
                         [&](int sign) { return sign < 128 ? bound : -bound; });
  return values;
}

void bench_size(const Options& options, const ReportedSize* reported, Bench& bench) {
  const Setup setup = Setup::with_fresh_id("paillier", choose_params(options));
  const Settings settings = settings_from_json(setup.params);
  const Parameters& p = settings.parameters;
  const Json sizes = describe(setup).sizes;
  bench.settings = fmt::format("{}-bit modulus, values at their bounds of {} and {}",
                               p.modulus_bits, p.bound_x, p.bound_y);
  const auto name = [&](std::string_view operation, int ReportedSize::* milliseconds) {
    std::string text = fmt::format("{} {} x {}", operation, p.clients, p.length);
    if (reported != nullptr && milliseconds != nullptr && p.modulus_bits == 2048) {
      text += fmt::format(", {} (FPGA: {} ms)", reported->name, reported->*milliseconds);
    }
    return text;
  };
  const auto round = settings.has_clients ? std::optional<std::string_view>("bench") : std::nullopt;
  const auto x = values_at_bound(p.weights(), p.bound_x);
  const auto y = values_at_bound(p.weights(), p.bound_y);

  const Dealer dealer(p, random::fresh_seed());
  const MasterKey& master = dealer.master_key();
  std::vector<Limbs> ciphertexts;
  for (std::size_t client = 0; client < p.clients; ++client) {
    const EncryptionKey key = dealer.encryption_key(client);
    const auto encrypt_own = [&] {
      const Limbs pads = round ? pads_for(p, client_secret(master, client), *round) : Limbs();
      return encrypt(p, key, bigint::element(x, client, p.length), pads, random::fresh_seed());
    };
    ciphertexts.push_back(
        client > 0 ? encrypt_own()
                   : bench.measure(name("encrypt one of", &ReportedSize::encrypt_milliseconds),
                                   sizes.at("ciphertext_of_one_vector"), encrypt_own));
  }
  const auto keys = bench.measure(name("keygen", nullptr), sizes.at("function_key"),
                                  [&] { return derive_keys(p, master, y, round); });
  const std::vector<LimbView> views(ciphertexts.begin(), ciphertexts.end());
  const auto sums = bench.measure(name("decrypt", &ReportedSize::decrypt_milliseconds), 0,
                                  [&] { return decrypt(p, master.n, keys, views); });
  mpz_class expected = 0;
  for (std::size_t at = 0; at < x.size(); ++at) {
    expected += mpz_class(x[at]) * y[at];
  }
  Bench::require_correct(sums == std::vector{expected}, "decrypt");
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  if (IntegerTask::any_given(options) || options.has(clients_option.name)) {
    bench_size(options, nullptr, bench);
    return;
  }
  for (const ReportedSize& size : table_3) {
    bench_size({{"params", options.text(params_option.name).value_or("2048")},
                {"clients", size.clients},
                {"length", size.length},
                {"bound-x", "255"},
                {"bound-y", "255"}},
               &size, bench);
  }
}

}  // namespace fetool::paillier
