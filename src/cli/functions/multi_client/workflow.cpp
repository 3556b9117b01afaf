#include "cli/functions/multi_client/workflow.hpp"

#include <algorithm>
#include <numeric>

#include "cli/functions/clients.hpp"
#include "cli/functions/function_commands.hpp"
#include "cli/functions/multi_client/membership.hpp"
#include "cli/functions/pairing/bench.hpp"
#include "cli/functions/pairing/rows.hpp"
#include "core/base/parallel.hpp"
#include "core/random/system.hpp"

namespace fetool::multi_client {
namespace {

using pairing::Row;
using pairing::Settings;

void encrypt_vector(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Client client = read_client_key(call.key(), settings);
  encrypt_under_label(call, settings.task, client_of(call.key(), settings.clients),
                      [&](const std::string& round, Row x, ByteWriter& chunk) {
                        settings.curve->g1().write(chunk,
                                                   client.encrypt(round, x, settings.task.x_units));
                      });
}

void issue_shares(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Client client = read_client_key(call.key(), settings);
  FileWriter out = call.start_output(client_details(client_of(call.key(), settings.clients)));
  pairing::write_keys(call, settings, out, [&](Row y, ByteWriter& chunk) {
    settings.curve->g2().write(chunk.raw(bytes_of(y)), client.share(y));
  });
}

// The key-share files that hold the same rows of weights, and their shares for each row.
struct ShareSet {
  SecretBuffer<std::int64_t> weights;
  std::vector<functions::ResultNote> notes;
  std::vector<FileReader*> files;
  std::vector<std::vector<KeyShare>> rows;
};

std::vector<ShareSet> read_share_sets(Call& call, const Settings& settings,
                                      Decryption& decryption) {
  std::vector<ShareSet> sets;
  for (FileReader& file : call.keys) {
    file.unlock(call.passphrase);
    SecretBuffer<std::int64_t> weights;
    std::vector<KeyShare> shares;
    for (auto chunks = decryption.keys_in(file); auto in = chunks.next();) {
      const auto row = pairing::read_weights(*in, settings);
      weights.insert(weights.end(), row.begin(), row.end());
      shares.push_back(settings.curve->g2().read(*in, 2));
      in->expect_end();
    }
    auto notes = std::exchange(decryption.notes, {});
    const auto terms = [](const auto& note) { return std::pair(note.scale, note.intercept); };
    auto set = std::ranges::find_if(sets, [&](const ShareSet& known) {
      return known.weights == weights && std::ranges::equal(known.notes, notes, {}, terms, terms);
    });
    if (set == sets.end()) {
      set = sets.insert(
          set,
          {std::move(weights), std::move(notes), {}, {shares.size(), std::vector<KeyShare>()}});
    }
    set->files.push_back(&file);
    for (std::size_t row = 0; row < shares.size(); ++row) {
      set->rows[row].push_back(std::move(shares[row]));
    }
  }
  return sets;
}

void require_every_share(const std::vector<ShareSet>& sets, const ShareSet& set,
                         std::size_t clients) {
  try {
    one_from_each_client(set.files, clients, "key share");
  } catch (const Error& error) {
    if (sets.size() == 1) {
      throw;
    }
    const ShareSet& other = sets[&set == sets.data() ? 1 : 0];
    throw bad_input("{} for the weights of {}; {} is for other weights", error.what(),
                    set.files.front()->name(), other.files.front()->name())
        .with_hint("every client must run keygen on the same rows");
  }
}

std::vector<pairing::Result> decrypt(const Settings& settings, std::string_view group,
                                     std::string_view round, std::span<const G1> ciphertexts,
                                     Row weights, std::span<const KeyShare> keys) {
  const auto values =
      evaluate(*settings.curve, group, round, ciphertexts, weights, keys, settings.task.y_units);
  const auto logarithm = pairing::standard_logarithm(settings, keys.size());
  return pairing::for_each_key(keys.size(),
                               [&](std::size_t k) { return logarithm.find(values[k]); });
}

void decrypt_round(Call& call) {
  const Settings settings = call.params(settings_from_json);
  Decryption decryption(call, settings.task, settings.shape());
  const std::vector<ShareSet> sets = read_share_sets(call, settings, decryption);
  SecretBuffer<std::int64_t> weights;
  std::vector<KeyShare> keys;
  for (const ShareSet& set : sets) {
    require_every_share(sets, set, settings.clients);
    weights.insert(weights.end(), set.weights.begin(), set.weights.end());
    std::ranges::copy(set.notes, std::back_inserter(decryption.notes));
    for (const auto& shares : set.rows) {
      keys.push_back(combine(*settings.curve, shares));
    }
  }
  const Round round = gather_round(call, settings.shape(), weights);
  Points<G1> ciphertexts(settings.weights, settings.curve->g1().identity());
  read_round(round, decryption.columns(), [&](std::size_t client, ByteReader& in) {
    const std::size_t length = settings.task.length;
    std::ranges::copy(settings.curve->g1().read(in, length), &ciphertexts[client * length]);
  });
  pairing::write_results(
      decryption, settings,
      decrypt(settings, call.setup().id, round.label, ciphertexts, weights, keys),
      fmt::format("{} and the rest of its round", call.inputs.front().name()));
  decryption.finish();
}

void bench(const Options& options, Bench& bench) {
  const Settings settings = pairing::start_bench(traits, options, bench);
  const pairing::Curve& curve = *settings.curve;
  const std::size_t length = settings.task.length;
  const auto x = pairing::random_row(settings.weights, settings.task.x_units);
  const auto y = pairing::random_row(settings.weights, settings.task.y_units);
  std::vector<Seed> seeds(settings.clients);
  std::ranges::generate(seeds, random::fresh_seed);
  std::vector<PublicKey> roster(seeds.size());
  std::ranges::transform(seeds, roster.begin(), public_key);

  Points<G1> ciphertexts;
  std::vector<KeyShare> shares;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    // The first client is timed, and the rest only take part.
    const auto run = [&](const char* name, std::uint64_t bytes, auto operation) {
      return i == 0 ? bench.measure(name, bytes, operation) : operation();
    };
    const Client client = run("setup, one client", sizeof(Seed) + bytes_of(roster).size(),
                              [&] { return Client(curve, length, seeds[i], roster, i, "bench"); });
    shares.push_back(run("keygen, one share", 8 * y.size() + pairing::size_of_points(curve, 0, 2),
                         [&] { return client.share(y); }));
    const auto part = run("encrypt, one client", pairing::size_of_points(curve, length, 0), [&] {
      return client.encrypt("round", Row(x).subspan(i * length, length), settings.task.x_units);
    });
    ciphertexts.insert(ciphertexts.end(), part.begin(), part.end());
  }
  const auto found = bench.measure("decrypt", 0, [&] {
    return decrypt(settings, "bench", "round", ciphertexts, y, std::array{combine(curve, shares)});
  });
  Bench::require_correct(
      found.at(0) == std::inner_product(x.begin(), x.end(), y.begin(), std::int64_t{0}), "decrypt");
}

}  // namespace

Workflow workflow() {
  return {
      .name = traits.name,
      .summary = "inner products over several clients' vectors, with no authority, from pairings",
      .example = "--clients 3 --length 4 --bound-x 255 --bound-y 255",
      .setup_options = pairing::setup_options(traits) + OptionSpecs{client_option},
      .choose_params = choose_params,
      .describe = describe,
      .create = create,
      .kinds = {{"pending-key", FileKind::setup_key, true, "its client alone"},
                {"public-file", FileKind::message, false, "anyone"},
                client_key_kind,
                {"key-share", FileKind::issued_key, true,
                 "whoever may learn its weights and, with the other shares, their inner products"},
                ciphertext_kind},
      .commands = {{"pending-key", "join", "public-file", nothing, {}, join_group},
                   {"client-key", "join", "public-file", nothing, {}, join_group},
                   labelled_encrypt_command(encrypt_vector),
                   keygen_command("client-key", "key-share", issue_shares),
                   decrypt_command("key-share", decrypt_round)},
      .bench = bench,
  };
}

}  // namespace fetool::multi_client
