#include "cli/functions/multi_client/membership.hpp"

#include <algorithm>

#include "cli/functions/clients.hpp"
#include "cli/functions/pairing/rows.hpp"
#include "core/base/text.hpp"
#include "core/format/sodium.hpp"
#include "core/functions/stateful_key.hpp"
#include "core/random/system.hpp"

namespace fetool::multi_client {
namespace {

// Until it has joined, a client is a setup of its own, whose parameters also say which it is.
Json group_params(Json params) {
  params.erase("client");
  return params;
}

std::size_t pending_client(const Json& params) {
  return integer_field(params, "client", 1, integer_field(params, "clients", 1, most_clients)) - 1;
}

void write_client_key(FileWriter& out, const Seed& seed, std::span<const PublicKey> roster) {
  out.chunk(seed);
  out.chunk(bytes_of(roster));
}

void require_same_params(const FileReader& file, const FileReader& key) {
  const Json ours = group_params(key.header().setup.params);
  const Json theirs = group_params(file.header().setup.params);
  for (const Json* params : {&ours, &theirs}) {
    for (const auto& field : params->items()) {
      const Json our_value = ours.value(field.key(), Json("none"));
      const Json their_value = theirs.value(field.key(), Json("none"));
      if (our_value != their_value) {
        throw bad_input("{}: was made with {} {}, but {} with {}", file.name(),
                        in_quotes(field.key()), json_line(their_value), key.name(),
                        json_line(our_value))
            .with_hint("every client must give setup the same options, apart from --client");
      }
    }
  }
}

PublicKey read_public_file(FileReader& file) {
  PublicKey key;
  ByteReader in = file.fields();
  in.fill(key);
  in.expect_end();
  file.finish();
  at_place(file.name(), [&] { check_public_key(key); });
  return key;
}

// The client's own public file may be among the inputs, or not.
std::vector<PublicKey> gather_roster(Call& call, std::size_t clients, const PublicKey& own) {
  FileReader& key = call.key();
  const std::size_t self = client_of(key, clients);
  std::vector<FileReader*> files;
  for (Input& input : call.inputs) {
    files.push_back(&input.file_of_any_setup("public-file"));
    require_same_params(*files.back(), key);
  }
  if (std::ranges::none_of(files, [&](auto* file) { return client_of(*file, clients) == self; })) {
    files.push_back(&key);
  }
  std::vector<PublicKey> roster;
  for (FileReader* file : one_from_each_client(files, clients, "public file")) {
    const PublicKey found = file == &key ? own : read_public_file(*file);
    if (roster.size() == self && found != own) {
      throw bad_input("{}: is for client {}, but does not belong to {}", file->name(), self + 1,
                      key.name())
          .with_hint("each client needs its own number in --client");
    }
    if (std::ranges::count(roster, found) > 0) {
      throw bad_input("{}: has the same public key as an earlier client", file->name());
    }
    roster.push_back(found);
  }
  return roster;
}

}  // namespace

pairing::Settings settings_from_json(const Json& params) {
  return pairing::settings_from_json(traits, group_params(params));
}

Json choose_params(const Options& options) {
  Json params = pairing::choose_params(traits, options);
  if (const auto client = options.integer(client_option.name, 1, params.at("clients"))) {
    params["client"] = *client;
  }
  return params;
}

Description describe(const Setup& setup) {
  const pairing::Settings settings = settings_from_json(setup.params);
  const pairing::Curve& curve = *settings.curve;
  Description description = pairing::describe_settings(settings);
  description.facts["clients"] = settings.clients;
  const Json first = client_details(0);
  Json labelled = first;
  labelled["label"] = "2026-Q4";
  description.sizes = {
      {"client_key", predict_file_size({"client-key", setup, functions::with_blank_mark(first)},
                                       {{sizeof(Seed)}, {settings.clients * sizeof(PublicKey)}})},
      {"key_share",
       predict_file_size({"key-share", setup, first},
                         {{8 * settings.weights + pairing::size_of_points(curve, 0, 2)}})},
      {"ciphertext_of_one_vector",
       predict_file_size({"ciphertext", setup, labelled},
                         {{pairing::size_of_points(curve, settings.task.length, 0)}})}};
  description.notes.emplace_back(
      setup.params.contains("client")
          ? fmt::format("send {} to the other clients, and give theirs to `fetool join`",
                        client_file_name(pending_client(setup.params), "pub"))
          : "this folder holds every client's key; with --client, each makes its own instead");
  return description;
}

void create(SetupFolder& folder) {
  const Json& params = folder.setup().params;
  if (params.contains("client")) {
    const std::size_t client = pending_client(params);
    const Seed seed = random::fresh_seed();
    folder.write(client_file_name(client), "pending-key", client_details(client),
                 [&](FileWriter& out) { out.chunk(seed); });
    folder.write(client_file_name(client, "pub"), "public-file", client_details(client),
                 [&](FileWriter& out) { out.chunk(public_key(seed)); });
    return;
  }
  std::vector<Seed> seeds(settings_from_json(params).clients);
  std::ranges::generate(seeds, random::fresh_seed);
  std::vector<PublicKey> roster(seeds.size());
  std::ranges::transform(seeds, roster.begin(), public_key);
  for (std::size_t client = 0; client < seeds.size(); ++client) {
    folder.write(client_file_name(client), "client-key",
                 functions::with_blank_mark(client_details(client)),
                 [&](FileWriter& out) { write_client_key(out, seeds[client], roster); });
  }
}

// The key is replaced where it lies, because a second copy would have its own record of labels. It
// keeps its mark whichever group it joins, as it could come back to one in which it was used.
void join_group(Call& call) {
  const std::size_t clients = call.params(settings_from_json).clients;
  FileReader& key = call.key();
  if (!key.source().path()) {
    throw usage_error("{}: a key joins in place, so name its file with -k", key.name());
  }
  const Seed seed = pairing::read_seed(key);
  const bool has_joined = key.header().kind == "client-key";
  if (has_joined) {
    key.fields();
  }
  key.finish();
  const std::vector<PublicKey> roster = gather_roster(call, clients, public_key(seed));

  Setup group{call.setup().scheme, "", group_params(call.setup().params)};
  group.id = to_hex(digest_of({label("fetool-multi-client-v1-group"),
                               bytes_of(json_line(group.params)), bytes_of(roster)}));
  if (has_joined && group != call.setup() && !call.request.force) {
    throw usage_error("{}: already belongs to another group", key.name())
        .with_hint("--force makes it leave that one");
  }
  const std::size_t self = client_of(key, clients);
  OutputFile file(*key.source().path(), {.secret = true, .replace = true});
  FileWriter out(file, {"client-key", group, functions::with_mark_of(key, client_details(self))},
                 key.is_protected() ? &call.passphrase : nullptr, key.name());
  write_client_key(out, seed, roster);
  out.finish();
  file.commit();
  call.console.note(
      fmt::format("{} is now client {} of {} in the setup {}; before you encrypt, check that every "
                  "client got this same id",
                  key.name(), self + 1, clients, group.id));
}

Client read_client_key(FileReader& file, const pairing::Settings& settings) {
  const Seed seed = pairing::read_seed(file);
  std::vector<PublicKey> roster(settings.clients);
  ByteReader in = file.fields();
  in.fill(roster);
  in.expect_end();
  file.finish();
  const std::size_t client = client_of(file, settings.clients);
  if (roster[client] != public_key(seed)) {
    file.damaged("it is not the key of the client that it names");
  }
  return at_place(file.name(), [&] {
    return Client(*settings.curve, settings.task.length, seed, roster, client,
                  file.header().setup.id);
  });
}

}  // namespace fetool::multi_client
