#include "cli/functions/rlwe/workflow.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/function_commands.hpp"
#include "cli/functions/function_rows.hpp"
#include "cli/functions/rlwe/settings.hpp"
#include "cli/functions/table_sample.hpp"
#include "core/base/progress.hpp"
#include "core/format/setup_folder.hpp"
#include "core/functions/stateful_key.hpp"
#include "core/random/system.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::rlwe {
namespace {

// Their sums stay in the cache while the master key passes through it once.
constexpr std::size_t keys_per_pass = 16;

void create(SetupFolder& folder) {
  const Scheme scheme(settings_from_json(folder.setup().params).parameters);
  const KeyPair keys = generate_keys(scheme, random::fresh_seed());
  folder.write("public.key", "public-key", Json::object(),
               [&](FileWriter& out) { write_public_key(out, scheme, keys.public_key); });
  folder.write("master.key", "master-key", functions::with_blank_mark(),
               [&](FileWriter& out) { write_master_key(out, scheme, keys.master_key); });
}

void encrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Scheme scheme(settings.parameters);
  const HeldChunks chunks = call.key().hold_chunks();
  const PublicKey key = read_public_key(chunks, 0, scheme);
  FileWriter out = call.start_output();
  in_batches<std::int32_t>(values_for(call, settings.task, out), settings.task.length,
                           scheme.ring.degree(), [&](auto& batch) {
                             ByteWriter chunk;
                             write_ciphertext(chunk, scheme,
                                              encrypt(scheme, key, batch, random::fresh_seed()));
                             out.chunk(chunk.view());
                           });
  out.finish();
}

void issue_keys(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Scheme scheme(settings.parameters);
  const HeldChunks chunks = call.key().hold_chunks();
  const MasterKey master = read_master_key(chunks, scheme);
  FileWriter out = call.start_output();
  Progress progress("making function keys", 0);
  const auto write_batch = [&](auto& batch) {
    for (const FunctionKey& key : derive_function_keys(scheme, master, batch)) {
      ByteWriter chunk;
      write_function_secret(chunk.raw(bytes_of(key.weights)), scheme.parameters, key.secret);
      out.chunk(chunk.view());
      progress.advance();
    }
  };
  issue_function_keys(call, settings.task, {settings.task.length}, out, [&](const RowSource& rows) {
    in_batches<std::int32_t>(rows, settings.task.length, keys_per_pass, write_batch);
  });
}

// Every weight vector of every key file, in order.
std::vector<FunctionKey> read_function_keys(Call& call, const Parameters& parameters,
                                            Decryption& decryption) {
  std::vector<FunctionKey> keys;
  for (FileReader& file : call.keys) {
    file.unlock(call.passphrase);
    for (auto chunks = decryption.keys_in(file); auto in = chunks.next();) {
      FunctionKey& key = keys.emplace_back();
      key.weights.resize(parameters.length);
      in->fill(key.weights);
      at_place(file.name() + ": damaged", [&] { check_within(key.weights, parameters.bound_y); });
      key.secret = read_function_secret(*in, parameters);
      in->expect_end();
    }
  }
  return keys;
}

void decrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Scheme scheme(settings.parameters);
  Decryption decryption(call, settings.task, {settings.task.length});
  const std::vector<FunctionKey> keys = read_function_keys(call, settings.parameters, decryption);
  std::vector<std::string> numbers(keys.size());
  Progress progress("decrypting", 0);
  while (auto input = call.inputs.take()) {
    FileReader& file = input->file("ciphertext", call.setup());
    for (auto chunks = decryption.ciphertexts_in(file); auto in = chunks.next();) {
      const Ciphertext ciphertext = read_ciphertext(*in, scheme);
      in->expect_end();
      const auto products =
          at_place(file.name(), [&] { return decrypt(scheme, ciphertext, keys); });
      for (std::size_t j = 0; j < ciphertext.count; ++j) {
        for (std::size_t k = 0; k < keys.size(); ++k) {
          numbers[k] = std::to_string(products[k * ciphertext.count + j]);
        }
        decryption.write(numbers);
      }
      progress.advance(ciphertext.count);
    }
  }
  decryption.finish();
}

}  // namespace

Workflow workflow() {
  return {
      .name = "rlwe",
      .summary = "inner products of encrypted vectors, from ring LWE",
      .example = "--length 3 --bound-x 100 --bound-y 10",
      .setup_options = OptionSpecs{params_option} + IntegerTask::options() + like_options(),
      .choose_params = choose_params,
      .describe = describe,
      .create = create,
      .kinds = {public_key_kind,
                master_key_kind,
                {"function-key", FileKind::issued_key, true,
                 "whoever may learn its weights and their inner products"},
                ciphertext_kind},
      .commands = {encrypt_command("public-key", encrypt_rows),
                   keygen_command("master-key", "function-key", issue_keys),
                   decrypt_command("function-key", decrypt_rows)},
      .bench = bench,
  };
}

}  // namespace fetool::rlwe
