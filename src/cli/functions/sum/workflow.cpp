#include "cli/functions/sum/workflow.hpp"

#include "cli/functions/clients.hpp"
#include "cli/functions/function_commands.hpp"
#include "cli/functions/result_format.hpp"
#include "cli/functions/sum/client_set.hpp"
#include "cli/functions/sum/column_order.hpp"
#include "cli/functions/sum/settings.hpp"
#include "cli/input/long_vector.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/format/setup_folder.hpp"
#include "core/functions/labels.hpp"
#include "core/random/system.hpp"

namespace fetool::sum {
namespace {

// Up to this length a vector is read whole, and so may come in any form that others may.
constexpr std::size_t longest_held = std::size_t{1} << 20;

void create(SetupFolder& folder) {
  const std::size_t clients = settings_from_json(folder.setup().params).parameters.clients;
  const Seed master = random::fresh_seed();
  folder.write("master.key", "master-key", functions::with_blank_mark(),
               [&](FileWriter& out) { out.chunk(master); });
  Progress progress("making client keys", clients);
  for (std::size_t client = 0; client < clients; ++client) {
    folder.write(client_file_name(client), "client-key",
                 functions::with_blank_mark(client_details(client)),
                 [&](FileWriter& out) { out.chunk(client_secret(master, client)); });
    progress.advance();
  }
}

Seed read_secret(FileReader& key) {
  Seed seed;
  ByteReader in = key.fields();
  in.fill(seed);
  in.expect_end();
  key.finish();
  return seed;
}

// Gives `start` the names of the columns, if there are any, and then `take` each block's values.
void read_vector(Call& call, const Settings& settings,
                 const std::function<void(const input::Names&)>& start,
                 const input::TakePiece& take) {
  const Parameters& p = settings.parameters;
  bool has_vector = false;
  const auto require_first = [&](const std::string& place) {
    if (std::exchange(has_vector, true)) {
      throw second_vector(place, label_of(call.options));
    }
  };
  for (Input& file : call.inputs) {
    if (p.length > longest_held) {
      require_first(file.name());
      start({});
      input::read_long_vector(file.data(), call.options, p.length, settings.x, block_values, take);
      continue;
    }
    for (input::VectorReader reader(file.data(), call.options, p.length); reader.next();) {
      require_first(reader.place());
      start(reader.column_names());
      const auto x = reader.integers(settings.x);
      for (std::size_t index = 0; index < p.blocks(); ++index) {
        take(x.subspan(index * block_values, p.values_in(index)));
      }
    }
  }
}

void encrypt_vector(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  const std::string round = label_of(call.options);
  Json details = client_details(client_of(call.key(), p.clients));
  details["label"] = round;
  const Seed pad = pad_seed(read_secret(call.key()), call.setup().id, round);

  std::optional<FileWriter> out;
  const auto start = [&](const input::Names& names) {
    details.update(column_details(call.setup(), names));
    out.emplace(call.start_output(details));
  };
  // Under one pad, equal ciphertexts are of equal vectors, so this digest stands for the vector.
  Digest written{};
  std::size_t index = 0;
  Progress progress("encrypting", p.blocks());
  read_vector(call, settings, start, [&](functions::Units x) {
    const SecretBytes block = encrypt_block(p, pad, index++, x);
    written = digest_of({written, block});
    out->chunk(block);
    progress.advance();
  });
  out->finish();
  deliver_under_label(call, written);
}

ClientSet clients_to_add(Call& call, const Settings& settings) {
  ClientSet named = ClientSet::named(call.options, settings.parameters.clients);
  if (named.size() < settings.min_clients) {
    throw refusal("{}: a key must add up at least {} clients, not {}", call.key().name(),
                  settings.min_clients, named.size())
        .with_hint("setup fixed that with --min-clients");
  }
  return named;
}

void issue_key(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  const std::string round = label_of(call.options);
  const ClientSet named = clients_to_add(call, settings);
  const Seed master = read_secret(call.key());
  functions::StatefulKey key = recording_key(call);
  if (!bind_label(key, round, named.bytes())) {
    throw refusal("{}: has issued a key for other clients under the label {}", key.name(),
                  in_quotes(round))
        .with_hint("two keys would reveal the clients by which they differ");
  }

  std::vector<Seed> pads;
  pads.reserve(named.size());
  for (std::size_t client = 0; client < p.clients; ++client) {
    if (named.has(client)) {
      pads.push_back(pad_seed(client_secret(master, client), call.setup().id, round));
    }
  }
  FileWriter out = call.start_output({{"label", round}});
  out.chunk(named.bytes());
  Progress progress("making the key", p.blocks());
  for (std::size_t index = 0; index < p.blocks(); ++index) {
    out.chunk(key_block(p, pads, index));
    progress.advance();
  }
  out.finish();
}

}  // namespace

Workflow workflow() {
  return {
      .name = "sum",
      .summary = "the entry-by-entry sum of many clients' vectors, from one-time pads",
      .example = "--clients 10 --length 100000 --bound-x 8 --precision 1e-6",
      .setup_options = setup_options(),
      .choose_params = choose_params,
      .describe = describe,
      .create = create,
      .listed = {{{"clients", "10"}, {"length", "100000"}, {"bound-x", "8"}, {"precision", "1e-6"}},
                 {{"clients", "100000"}, {"length", "48"}, {"bound-x", "100000"}}},
      .kinds = {client_key_kind,
                master_key_kind,
                {"function-key", FileKind::issued_key, true, "whoever may learn its round's sum"},
                ciphertext_kind},
      .commands =
          {labelled_encrypt_command(encrypt_vector),
           {"master-key", "keygen", nothing, "function-key",
            OptionSpecs{label_option, protect_option} + ClientSet::options(), issue_key},
           {"function-key", "decrypt", "ciphertext", results, {format_option}, decrypt_round}},
      .bench = bench,
  };
}

}  // namespace fetool::sum
