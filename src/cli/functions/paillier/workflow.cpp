#include "cli/functions/paillier/workflow.hpp"

#include <algorithm>

#include "cli/commands/presets.hpp"
#include "cli/functions/clients.hpp"
#include "cli/functions/function_commands.hpp"
#include "cli/functions/paillier/modulus.hpp"
#include "cli/functions/paillier/settings.hpp"
#include "cli/functions/table_sample.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/format/setup_folder.hpp"
#include "core/functions/stateful_key.hpp"
#include "core/random/system.hpp"

namespace fetool::paillier {
namespace {

using namespace paillier_ipfe;

// Enough rows of this width to keep every lane busy, and few enough to bound the memory.
std::size_t rows_per_batch(std::size_t width, std::size_t items = 4096) {
  return divide_up(items, width);
}

void create(SetupFolder& folder) {
  const Settings settings = settings_from_json(folder.setup().params);
  const Dealer dealer(settings.parameters, random::fresh_seed());
  const MasterKey& master = dealer.master_key();
  folder.write("master.key", "master-key", functions::with_blank_mark(), [&](FileWriter& out) {
    out.chunk(ByteWriter().raw(bytes_of(master.n)).raw(master.seed).view());
  });
  Progress progress("making encryption keys", settings.parameters.clients);
  for (std::size_t client = 0; client < settings.parameters.clients; ++client) {
    ByteWriter key;
    key.raw(bytes_of(master.n)).raw(bytes_of(dealer.encryption_key(client).combs));
    const auto write = [&](FileWriter& out) { out.chunk(key.view()); };
    if (settings.has_clients) {
      key.raw(client_secret(master, client));
      folder.write(client_file_name(client), "client-key",
                   functions::with_blank_mark(client_details(client)), write);
    } else {
      folder.write("public.key", "public-key", Json::object(), write);
    }
    progress.advance();
  }
}

// A client's key ends with its `secret`.
EncryptionKey read_encryption_key(FileReader& file, const Parameters& p,
                                  std::span<std::uint8_t> secret) {
  ByteReader in = file.fields();
  EncryptionKey key{read_modulus(in, p.modulus_bits)};
  key.combs = read_residues(in, p.comb_limbs(), key.n);
  in.fill(secret);
  in.expect_end();
  file.finish();
  return key;
}

void encrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  const EncryptionKey key = read_encryption_key(call.key(), p, {});
  FileWriter out = call.start_output();
  Progress progress("encrypting", 0);
  in_batches<std::int64_t>(
      values_for(call, settings.task, out), p.length, rows_per_batch(p.length), [&](Values x) {
        const Limbs ciphertexts = encrypt(p, key, x, {}, random::fresh_seed());
        for (std::size_t row = 0; row < x.size() / p.length; ++row) {
          out.chunk(bytes_of(bigint::element(ciphertexts, row, p.ciphertext_limbs())));
          progress.advance();
        }
      });
  out.finish();
}

void encrypt_as_client(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  Seed secret;
  const EncryptionKey key = read_encryption_key(call.key(), p, secret);
  encrypt_under_label(
      call, settings.task, client_of(call.key(), p.clients),
      [&](const std::string& round, Values x, ByteWriter& chunk) {
        chunk.raw(bytes_of(encrypt(p, key, x, pads_for(p, secret, round), random::fresh_seed())));
      });
}

void issue_keys(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  std::optional<std::string> round;
  if (settings.has_clients) {
    round = label_of(call.options);
  } else if (call.options.has(label_option.name)) {
    throw usage_error("--label does not apply to a setup without --clients");
  }
  ByteReader in = call.key().fields();
  MasterKey master{read_modulus(in, p.modulus_bits)};
  in.fill(master.seed);
  in.expect_end();
  call.key().finish();

  FileWriter out = call.start_output(round ? Json{{"label", *round}} : Json::object());
  constexpr std::size_t keys_per_pass = 64;
  const auto write_batch = [&](Values y) {
    for (const FunctionKey& key : derive_keys(p, master, y, round)) {
      ByteWriter chunk;
      chunk.raw(bytes_of(master.n)).raw(bytes_of(key.y));
      out.chunk(chunk.raw(bytes_of(key.d)).raw(bytes_of(key.z)).view());
    }
  };
  issue_function_keys(call, settings.task, settings.shape(), out, [&](const RowSource& rows) {
    in_batches<std::int64_t>(rows, p.weights(), keys_per_pass, write_batch);
  });
}

// Every row of every key file, in order.
struct KeyRing {
  Limbs n;
  std::vector<FunctionKey> keys;
};

KeyRing read_function_keys(Call& call, const Parameters& p, Decryption& decryption) {
  KeyRing ring;
  for (FileReader& file : call.keys) {
    file.unlock(call.passphrase);
    for (auto chunks = decryption.keys_in(file); auto in = chunks.next();) {
      ring.n = read_modulus(*in, p.modulus_bits);
      FunctionKey& key = ring.keys.emplace_back();
      key.y.resize(p.weights());
      in->fill(key.y);
      key.d = read_limbs(*in, p.clients * p.key_limbs());
      key.z = read_residues(*in, p.modulus_limbs(), ring.n);
      in->expect_end();
      // Unsigned, so that the sign of a weight is not branched on.
      const auto bound = static_cast<std::uint64_t>(p.bound_y);
      if (std::ranges::any_of(key.y, [&](std::uint64_t y) { return y + bound > 2 * bound; })) {
        in->damaged("a weight is out of bounds");
      }
    }
  }
  return ring;
}

Limbs read_ciphertext(ByteReader& in, const Parameters& p, const KeyRing& ring) {
  Limbs ciphertext = read_residues(in, p.ciphertext_limbs(), ring.n);
  in.expect_end();
  return ciphertext;
}

// Prints the rows that `ciphertexts` make up.
void write_sums(Decryption& decryption, const Settings& settings, const KeyRing& ring,
                const std::vector<Limbs>& ciphertexts, std::string_view place) {
  const std::vector<LimbView> views(ciphertexts.begin(), ciphertexts.end());
  const auto sums = decrypt(settings.parameters, ring.n, ring.keys, views);
  if (!sums) {
    throw bad_input("{}: does not decrypt to a sum within the bounds", place)
        .with_hint("a ciphertext or the key has been altered");
  }
  std::vector<std::string> numbers;
  for (const mpz_class& sum : *sums) {
    numbers.push_back(sum.get_str());
    if (numbers.size() == ring.keys.size()) {
      decryption.write(numbers);
      numbers.clear();
    }
  }
}

void decrypt_round(Call& call, const Settings& settings, const KeyRing& ring,
                   Decryption& decryption) {
  const Parameters& p = settings.parameters;
  SecretBuffer<std::int64_t> weights;
  for (const FunctionKey& key : ring.keys) {
    weights.insert(weights.end(), key.y.begin(), key.y.end());
  }
  const Round round = gather_round(call, settings.shape(), weights);
  const FileReader& first = call.inputs.front().file("ciphertext", call.setup());
  for (const FileReader& key : call.keys) {
    require_label_of(key, first);
  }
  // An absent client's residues are raised to the power 0, so ones can stand in for them.
  Limbs ones(p.ciphertext_limbs(), 0);
  for (std::size_t at = 0; at < ones.size(); at += p.residue_limbs()) {
    ones[at] = 1;
  }
  std::vector<Limbs> ciphertexts(p.clients, ones);
  read_round(round, decryption.columns(), [&](std::size_t client, ByteReader& in) {
    ciphertexts[client] = read_ciphertext(in, p, ring);
  });
  write_sums(decryption, settings, ring, ciphertexts, first.name() + " with the rest of its round");
  decryption.finish();
}

void decrypt_rows(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  Decryption decryption(call, settings.task, settings.shape());
  const KeyRing ring = read_function_keys(call, p, decryption);
  if (settings.has_clients) {
    decrypt_round(call, settings, ring, decryption);
    return;
  }
  const std::size_t most_rows =
      std::min(rows_per_batch(p.length, 65536), rows_per_batch(ring.keys.size(), 256));
  Progress progress("decrypting", 0);
  while (auto input = call.inputs.take()) {
    FileReader& file = input->file("ciphertext", call.setup());
    functions::RowChunks chunks = decryption.ciphertexts_in(file);
    for (auto in = chunks.next(); in;) {
      std::vector<Limbs> batch;
      for (; in && batch.size() < most_rows; in = chunks.next()) {
        batch.push_back(read_ciphertext(*in, p, ring));
      }
      write_sums(decryption, settings, ring, batch, file.name());
      progress.advance(batch.size());
    }
  }
  decryption.finish();
}

}  // namespace

Workflow workflow() {
  const auto sized = [](const char* preset) {
    return Options{{"params", preset},
                   {"clients", "64"},
                   {"length", "64"},
                   {"bound-x", "255"},
                   {"bound-y", "255"}};
  };
  return {
      .name = "paillier",
      .summary = "inner products of large values, or over several clients' vectors, from Paillier",
      .example = "--clients 3 --length 4 --bound-x 255 --bound-y 255",
      .setup_options =
          OptionSpecs{params_option, clients_option} + IntegerTask::options() + like_options(),
      .choose_params = choose_params,
      .describe = describe,
      .create = create,
      .listed = {sized("2048"), sized("3072")},
      .kinds = {public_key_kind,
                client_key_kind,
                master_key_kind,
                {"function-key", FileKind::issued_key, true,
                 "whoever may learn its weights and their inner products"},
                ciphertext_kind},
      .commands = {encrypt_command("public-key", encrypt_rows),
                   labelled_encrypt_command(encrypt_as_client),
                   keygen_command("master-key", "function-key", issue_keys, {label_option}),
                   decrypt_command("function-key", decrypt_rows)},
      .bench = bench,
  };
}

}  // namespace fetool::paillier
