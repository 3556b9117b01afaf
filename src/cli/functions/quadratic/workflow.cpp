#include "cli/functions/quadratic/workflow.hpp"

#include "cli/functions/function_commands.hpp"
#include "cli/functions/pairing/bench.hpp"
#include "cli/functions/pairing/rows.hpp"
#include "core/base/text.hpp"
#include "core/format/setup_folder.hpp"
#include "core/functions/stateful_key.hpp"
#include "core/random/system.hpp"
#include "core/schemes/quadratic/quadratic.hpp"

namespace fetool::quadratic {
namespace {

using pairing::Row;
using pairing::Settings;

// A row of y holds the square of the length.
constexpr pairing::Traits traits{
    .name = "quadratic", .most_length = 1024, .degree = 2, .has_clients = false};

Settings settings_from_json(const Json& params) {
  return pairing::settings_from_json(traits, params);
}

struct ChunkSizes {
  explicit ChunkSizes(const Settings& s)
      : public_key(pairing::size_of_points(*s.curve, s.task.length, s.task.length + 1)),
        function_key(8 * s.weights + pairing::size_of_points(*s.curve, 2, 0)),
        ciphertext(2 * public_key) {}

  std::uint64_t public_key;
  std::uint64_t function_key;
  std::uint64_t ciphertext;
};

Description describe(const Setup& setup) {
  const Settings settings = settings_from_json(setup.params);
  const ChunkSizes size(settings);
  Description description = pairing::describe_settings(settings);
  description.sizes = {
      {"public_key", predict_file_size({"public-key", setup}, {{size.public_key}})},
      {"master_key",
       predict_file_size({"master-key", setup, functions::with_blank_mark()}, {{sizeof(Seed)}})},
      {"function_key",
       predict_file_size({"function-key", setup}, {{size.public_key}, {size.function_key}})}};
  description.sizes.update(pairing::ciphertext_sizes(setup, size.ciphertext));
  return description;
}

void write_public_key(FileWriter& out, const Settings& settings, const PublicKey& key) {
  ByteWriter chunk;
  settings.curve->g1().write(chunk, key.a);
  settings.curve->g2().write(chunk, key.b);
  out.chunk(chunk.view());
}

PublicKey read_public_key(FileReader& file, const Settings& settings) {
  ByteReader in = file.fields();
  PublicKey key{settings.curve->g1().read(in, settings.task.length),
                settings.curve->g2().read(in, settings.task.length + 1)};
  in.expect_end();
  at_place(file.name(), [&] { check_public_key(*settings.curve, key); });
  return key;
}

void create(SetupFolder& folder) {
  const Settings settings = settings_from_json(folder.setup().params);
  const Seed seed = random::fresh_seed();
  const PublicKey key = MasterKey(*settings.curve, settings.task.length, seed).public_key();
  folder.write("public.key", "public-key", Json::object(),
               [&](FileWriter& out) { write_public_key(out, settings, key); });
  folder.write("master.key", "master-key", functions::with_blank_mark(),
               [&](FileWriter& out) { out.chunk(seed); });
}

void encrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const pairing::Curve& curve = *settings.curve;
  const PublicKey key = read_public_key(call.key(), settings);
  call.key().finish();
  FileWriter out = call.start_output();
  pairing::write_ciphertexts(call, settings, out, [&](Row x, ByteWriter& chunk) {
    const Ciphertext ciphertext = encrypt(curve, key, x, settings.task.x_units);
    curve.g1().write(chunk, ciphertext.left);
    curve.g2().write(chunk, ciphertext.right);
  });
}

// Decryption needs the public key, so a file of function keys starts with it.
void issue_keys(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const MasterKey master(*settings.curve, settings.task.length, pairing::read_seed(call.key()));
  call.key().finish();
  FileWriter out = call.start_output();
  write_public_key(out, settings, master.public_key());
  const auto write_key = [&](Row matrix, ByteWriter& chunk) {
    settings.curve->g1().write(chunk.raw(bytes_of(matrix)), master.derive_key(matrix).secret);
  };
  try {
    pairing::write_keys(call, settings, out, write_key);
  } catch (const Error& error) {
    // A matrix laid out as a square is the likeliest mistake.
    const std::string square =
        fmt::format("has {}, not {}", count_of(settings.task.length, "value"), settings.weights);
    if (!std::string_view(error.what()).ends_with(square)) {
      throw;
    }
    throw error.with_hint("one row holds a whole matrix; `paste -sd,` joins a square's lines");
  }
}

std::vector<Decryptor> read_function_keys(Call& call, const Settings& settings,
                                          Decryption& decryption) {
  std::vector<Decryptor> keys;
  for (FileReader& file : call.keys) {
    file.unlock(call.passphrase);
    const PublicKey public_key = read_public_key(file, settings);
    for (auto chunks = decryption.keys_in(file); auto in = chunks.next();) {
      const FunctionKey key{pairing::read_weights(*in, settings),
                            settings.curve->g1().read(*in, 2)};
      in->expect_end();
      keys.emplace_back(*settings.curve, public_key, key, settings.task.y_units);
    }
  }
  return keys;
}

void decrypt_rows(Call& call) {
  // The rows are not counted in advance. A table for this many costs one row little more.
  constexpr std::size_t likely_rows = 4;
  const Settings settings = call.params(settings_from_json);
  Decryption decryption(call, settings.task, settings.shape());
  const std::vector<Decryptor> keys = read_function_keys(call, settings, decryption);
  const auto logarithm = pairing::standard_logarithm(settings, likely_rows * keys.size());
  pairing::decrypt_chunks(call, settings, decryption, 1, [&](std::span<ByteReader> chunks) {
    ByteReader& in = chunks.front();
    const Ciphertext ciphertext{settings.curve->g1().read(in, 2 * settings.task.length),
                                settings.curve->g2().read(in, 2 * settings.task.length + 2)};
    return pairing::ResultRows{pairing::for_each_key(
        keys.size(), [&](std::size_t k) { return logarithm.find(keys[k].evaluate(ciphertext)); })};
  });
}

void bench(const Options& options, Bench& bench) {
  const Settings settings = pairing::start_bench(traits, options, bench);
  const pairing::Curve& curve = *settings.curve;
  const ChunkSizes size(settings);
  const auto x = pairing::random_row(settings.task.length, settings.task.x_units);
  const auto matrix = pairing::random_row(settings.weights, settings.task.y_units);
  const auto keys = bench.measure("setup", size.public_key, [&] {
    const MasterKey master(curve, x.size(), random::fresh_seed());
    return std::pair(master, master.public_key());
  });
  const FunctionKey key =
      bench.measure("keygen", size.function_key, [&] { return keys.first.derive_key(matrix); });
  const Ciphertext ciphertext = bench.measure("encrypt", size.ciphertext, [&] {
    return encrypt(curve, keys.second, x, settings.task.x_units);
  });
  const auto ready = bench.measure("prepare a key to decrypt", 0, [&] {
    return std::pair(Decryptor(curve, keys.second, key, settings.task.y_units),
                     pairing::standard_logarithm(settings, 1));
  });
  const pairing::Result found = bench.measure(
      "decrypt", 0, [&] { return ready.second.find(ready.first.evaluate(ciphertext)); });
  std::int64_t expected = 0;
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    expected += x[k / x.size()] * matrix[k] * x[k % x.size()];
  }
  Bench::require_correct(found == expected, "decrypt");
}

}  // namespace

Workflow workflow() {
  return {
      .name = traits.name,
      .summary = "quadratic forms x'Fx; a row of weights is a whole matrix F, row by row",
      .example = "--length 3 --bound-x 100 --bound-y 10",
      .setup_options = pairing::setup_options(traits),
      .choose_params =
          [](const Options& options) { return pairing::choose_params(traits, options); },
      .describe = describe,
      .create = create,
      .kinds = {public_key_kind,
                master_key_kind,
                {"function-key", FileKind::issued_key, true,
                 "whoever may learn its matrices and their quadratic forms"},
                ciphertext_kind},
      .commands = {encrypt_command("public-key", encrypt_rows),
                   keygen_command("master-key", "function-key", issue_keys),
                   decrypt_command("function-key", decrypt_rows)},
      .bench = bench,
  };
}

}  // namespace fetool::quadratic
