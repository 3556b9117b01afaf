// Re-keying. The server's commit is the one moment of change: until then the provider keeps both
// keys, and a re-keying that is dropped half way leaves the gallery as it was.
#include "core/schemes/grote/rekey.hpp"

#include "core/base/progress.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/key_update.hpp"

namespace fetool::grote {
namespace {

// From the server's own secret and the re-keying's random name, so that there is nothing to store.
Seed pad_for(const Party& server, const std::string& rekeying, std::uint64_t block) {
  return ckks::derive_seed(server.derived_seed("fetool grote pad", bytes_of(rekeying)), block);
}

// Another name would give other pads, and so turn the gallery into noise.
std::string rekeying_of(const Message& message) {
  std::string name = text_detail(message.file(), "rekeying");
  if (name.size() != 32 || name.find_first_not_of("0123456789abcdef") != std::string::npos) {
    message.file().damaged("no re-keying has such a name");
  }
  return name;
}

// The server's last step. `reencrypted` gives each block in turn, still padded.
void install(const Scheme& scheme, Party& server, Gallery& gallery, const std::string& rekeying,
             const std::string& name, const ckks::SwitchingKeys& keys,
             const std::function<std::vector<ckks::Sample>(const store::GalleryBlock&,
                                                           const Seed& pad)>& reencrypted) {
  const store::Roster roster = gallery.roster();
  Progress progress("re-keying", roster.blocks.size());
  for (std::size_t index = 0; index < roster.blocks.size(); ++index, progress.advance()) {
    const Seed pad = pad_for(server, rekeying, index);
    std::vector<ckks::Sample> diagonals = reencrypted(roster.blocks[index], pad);
    unpad_block(scheme, diagonals, pad);
    gallery.replace_block(roster.blocks[index], diagonals);
  }
  store_search_keys(scheme, server, name, keys);
  gallery.set_key_name(name);
}

std::int64_t next_generation(const Keyring& provider) {
  return generation_of(provider.newest()) + 1;
}

}  // namespace

void rekey_here(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call, "server");
  Party provider(call, "provider");
  Party gate(call, "gate");
  Gallery gallery(scheme, server, store::Access::change);
  const Keyring keyring(provider, call.passphrase);
  const ckks::SecretKey old_key = secret_key_of(scheme, keyring, gallery.key_name());
  const NewKeys fresh(scheme, next_generation(keyring));
  install(scheme, server, gallery, fresh_name(), fresh.name, fresh.search,
          [&](const store::GalleryBlock& block, const Seed& pad) {
            return reencrypt_block(scheme, old_key, fresh.secret,
                                   pad_block(scheme, gallery.read(block).block, pad),
                                   random::fresh_seed());
          });
  add_key(call, provider, fresh.for_provider);

  const SignalsHeld held;
  gallery.commit();
  publish_update(server, fresh.name, announce_key(provider, fresh.for_gate));
  apply_update(call, gate, fresh.for_gate);
  apply_update(call, provider, fresh.for_gate);
  delete_other_search_keys(server, fresh.name);
  report_rekeying(call, server);
}

void server_start_rekey(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  const Gallery gallery(scheme, server, store::Access::read);
  const std::string rekeying = fresh_name();
  MessageWriter out = server.start_message(
      call.output(), "old-gallery",
      {{"key", gallery.key_name()}, {"revision", gallery.revision()}, {"rekeying", rekeying}});
  const store::Roster roster = gallery.roster();
  Progress progress("re-keying", roster.blocks.size());
  for (std::size_t index = 0; index < roster.blocks.size(); ++index, progress.advance()) {
    for (const ckks::Ciphertext& diagonal : pad_block(
             scheme, gallery.read(roster.blocks[index]).block, pad_for(server, rekeying, index))) {
      out.chunk(ckks::ciphertext_to_bytes(scheme.context, diagonal));
    }
  }
  out.finish();
}

void provider_rekey(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party provider(call);
  const Message old = provider.receive(call.only_input(), "old-gallery", "server");
  const Keyring keyring(provider, call.passphrase);
  const ckks::SecretKey old_key = secret_key_of(scheme, keyring, text_detail(old.file(), "key"));
  const NewKeys fresh(scheme, next_generation(keyring));
  MessageWriter out =
      provider.start_message(call.output(), "new-gallery",
                             {{"key", fresh.name},
                              {"revision", old.header().details.value("revision", Json())},
                              {"rekeying", rekeying_of(old)}});
  out.chunk(announce_key(provider, fresh.for_gate));
  write_search_keys(out, scheme, fresh.search);
  Progress progress("re-keying", old.chunks().size() / scheme.parameters.diagonals);
  for (std::size_t next = 0; next < old.chunks().size(); progress.advance()) {
    std::vector<ckks::Ciphertext> padded(scheme.parameters.diagonals);
    for (ckks::Ciphertext& diagonal : padded) {
      diagonal = ckks::read_ciphertext(old.chunks().fields(next++), scheme.context, padded_limbs,
                                       input_scale);
    }
    write_samples(out, scheme,
                  reencrypt_block(scheme, old_key, fresh.secret, padded, random::fresh_seed()));
  }
  out.finish();
  // On the disk before the output appears, or the new gallery could have a key that nobody holds.
  add_key(call, provider, fresh.for_provider);
}

void server_finish_rekey(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  const Message message = server.receive(call.only_input(), "new-gallery", "provider");
  const std::string name = announced_key(server, message, "provider").name;
  Gallery gallery(scheme, server, store::Access::change);
  // If the name is the same this step has run before, and only its message is wanted again.
  if (name != gallery.key_name()) {
    if (message.header().details.value("revision", Json()) != gallery.revision() ||
        generation_of(name) <= generation_of(gallery.key_name())) {
      throw bad_input("{}: the gallery has changed since this re-keying began",
                      message.file().name())
          .with_hint("start again, with `fetool gallery rekey` at the server");
    }
    std::size_t next = 1;
    const ckks::SwitchingKeys keys = read_search_keys(scheme, message.chunks(), next);
    install(scheme, server, gallery, rekeying_of(message), name, keys,
            [&](const store::GalleryBlock& /*block*/, const Seed& /*pad*/) {
              return read_diagonals(scheme, message.chunks(), next);
            });
    if (next != message.chunks().size()) {
      message.file().damaged("it has too many chunks");
    }
  }
  gallery.commit();
  call.output().write(publish_update(server, name, message.chunks()[0]));
  delete_other_search_keys(server, name);
  call.console.note("re-keyed; now give this step's output to the provider and every gate");
}

void take_key_update(Call& call) {
  Party party(call);
  const Message update = party.receive(call.only_input(), "key-update", "server");
  apply_update(call, party, announced_key(party, update, "provider"));
}

}  // namespace fetool::grote
