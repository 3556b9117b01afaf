#include "cli/functions/function_hiding/workflow.hpp"

#include <algorithm>
#include <numeric>

#include "cli/functions/function_commands.hpp"
#include "cli/functions/pairing/bench.hpp"
#include "cli/functions/pairing/rows.hpp"
#include "core/base/parallel.hpp"
#include "core/format/setup_folder.hpp"
#include "core/random/system.hpp"
#include "core/schemes/function_hiding/function_hiding.hpp"

namespace fetool::function_hiding {
namespace {

using pairing::Row;
using pairing::Settings;

// The master key expands to 40 bytes times the square of the length.
constexpr pairing::Traits traits{.name = "function-hiding",
                                 .most_length = 4096,
                                 .degree = 1,
                                 .has_clients = false,
                                 .hides_weights = true};

Settings settings_from_json(const Json& params) {
  return pairing::settings_from_json(traits, params);
}

std::uint64_t ciphertext_size(const Settings& settings) {
  return pairing::size_of_points(*settings.curve, point_count(settings.task.length), 0);
}

std::uint64_t key_size(const Settings& settings) {
  return pairing::size_of_points(*settings.curve, 0, point_count(settings.task.length));
}

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  Description description = pairing::describe_settings(settings);
  description.sizes = {
      {"master_key", predict_file_size({"master-key", setup}, {{sizeof(Seed)}})},
      {"function_key", predict_file_size({"function-key", setup}, {{key_size(settings)}})}};
  description.sizes.update(pairing::ciphertext_sizes(setup, ciphertext_size(settings)));
  return description;
}

void create(SetupFolder& folder) {
  folder.write("master.key", "master-key", Json::object(),
               [](FileWriter& out) { out.chunk(random::fresh_seed()); });
}

MasterKey read_master_key(FileReader& file, const Settings& settings) {
  const Seed seed = pairing::read_seed(file);
  file.finish();
  return {*settings.curve, settings.task.length, seed};
}

void encrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const MasterKey master = read_master_key(call.key(), settings);
  FileWriter out = call.start_output();
  pairing::write_ciphertexts(call, settings, out, [&](Row x, ByteWriter& chunk) {
    settings.curve->g1().write(chunk, master.encrypt(x));
  });
}

void issue_keys(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const MasterKey master = read_master_key(call.key(), settings);
  FileWriter out = call.start_output();
  // Its rows are queries, by the owner of the data, and do not show themselves to whoever gets the
  // keys. So they are not judged.
  pairing::write_keys(
      call, settings, out,
      [&](Row y, ByteWriter& chunk) { settings.curve->g2().write(chunk, master.derive_key(y)); },
      false);
}

void decrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const pairing::Curve& curve = *settings.curve;
  const std::size_t points = point_count(settings.task.length);
  Decryption decryption(call, settings.task, settings.shape());
  std::vector<FunctionKey> keys;
  for (FileReader& file : call.keys) {
    file.unlock(call.passphrase);
    for (auto chunks = decryption.keys_in(file); auto in = chunks.next();) {
      keys.push_back(curve.g2().read(*in, points));
      in->expect_end();
    }
  }
  // More rows would save little more of the work on a key, and take more than 20 MB.
  const std::size_t most_at_once = std::clamp<std::size_t>(32768 / points, 1, 64);
  pairing::decrypt_chunks(
      call, settings, decryption, most_at_once, [&](std::span<ByteReader> chunks) {
        const std::vector<Ciphertext> ciphertexts = curve.g1().read_rows(chunks, points);
        pairing::ResultRows found(chunks.size(), std::vector<pairing::Result>(keys.size()));
        parallel_for(keys.size(), [&](std::size_t k, std::size_t /*worker*/) {
          const auto results = decrypt_each(curve, keys[k], ciphertexts, settings.largest_result,
                                            settings.task.weight_stride());
          for (std::size_t row = 0; row < results.size(); ++row) {
            found[row][k] = results[row];
          }
        });
        return found;
      });
}

void bench(const Options& options, Bench& bench) {
  const Settings settings = pairing::start_bench(traits, options, bench);
  const auto x = pairing::random_row(settings.task.length, settings.task.x_units);
  const auto y = pairing::random_row(settings.weights, settings.task.y_units);
  const MasterKey master = bench.measure("setup", sizeof(Seed), [&] {
    return MasterKey(*settings.curve, x.size(), random::fresh_seed());
  });
  const auto key =
      bench.measure("keygen", key_size(settings), [&] { return master.derive_key(y); });
  const auto ciphertext =
      bench.measure("encrypt", ciphertext_size(settings), [&] { return master.encrypt(x); });
  const pairing::Result found = bench.measure("decrypt", 0, [&] {
    return decrypt(*settings.curve, key, ciphertext, settings.largest_result,
                   settings.task.weight_stride());
  });
  Bench::require_correct(
      found == std::inner_product(x.begin(), x.end(), y.begin(), std::int64_t{0}), "decrypt");
}

}  // namespace

Workflow workflow() {
  return {
      .name = traits.name,
      .summary = "inner products whose keys hide the weights too, from pairings",
      .example = "--length 3 --bound-x 100 --bound-y 10",
      .setup_options = pairing::setup_options(traits),
      .choose_params =
          [](const Options& options) { return pairing::choose_params(traits, options); },
      .describe = describe,
      .create = create,
      .kinds = {{"master-key", FileKind::setup_key, true,
                 "the owner of the data and weights alone"},
                {"function-key", FileKind::issued_key, true,
                 "whoever may learn its inner products"},
                ciphertext_kind},
      .commands = {encrypt_command("master-key", encrypt_rows),
                   keygen_command("master-key", "function-key", issue_keys, {keep_ids_option}),
                   decrypt_command("function-key", decrypt_rows)},
      .bench = bench,
  };
}

}  // namespace fetool::function_hiding
