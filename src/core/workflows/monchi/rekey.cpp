// Re-keying. The server's commit is the one moment of change: until then the holders keep both
// shares, and a re-keying that is dropped half way leaves the gallery as it was.
#include "core/base/progress.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/dealer.hpp"
#include "core/store/rekeyings.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/reencryption.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/key_update.hpp"

namespace fetool::monchi {
namespace {

struct NewKeys {
  NewKeys(const Scheme& scheme, Party& dealer, std::int64_t known_generation)
      : keys(bgv::generate_keys(scheme.context, random::fresh_seed())) {
    store::Transaction transaction(dealer.database());
    name = fresh_key_name(store::Dealer(dealer.database()).add_generation(known_generation));
    transaction.commit();
    announcement = announce_key(dealer, to_stored(scheme, name, keys.public_key));
  }

  bgv::Keys keys;
  std::string name;
  SecretBytes announcement;
};

constexpr const char* start_again = "start again, with `fetool gallery rekey` at the dealer";

void require_newer(const std::string& new_name, const std::string& old_name) {
  if (generation_of(new_name) <= generation_of(old_name)) {
    throw refusal("the keys of generation {} are no newer than the gallery's",
                  generation_of(new_name))
        .with_hint(start_again);
  }
}

// The server's last step: adds the holders' halves of each new block, in order.
class NewGallery {
 public:
  NewGallery(const Scheme& scheme, Gallery& gallery, const store::Roster& roster)
      : gallery_(gallery), slots_(scheme.layout().slots), left_(roster.ids) {
    gallery.clear();
  }

  bool is_complete() const { return left_.empty(); }
  void add(bgv::Bundle& first_half, const bgv::Bundle& second_half) {
    first_half.add(second_half, 0);
    const std::size_t count = std::min(slots_, left_.size());
    std::int64_t position = gallery_.add_block(first_half, count);
    for (const std::string& id : left_.first(count)) {
      gallery_.name(position++, id, false);
    }
    left_ = left_.subspan(count);
  }

 private:
  Gallery& gallery_;
  std::size_t slots_;
  std::span<const std::string> left_;
};

}  // namespace

void rekey_here(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party dealer(call, "dealer");
  Party server(call, "server");
  std::deque<Party> others;
  for (const std::string_view role : {holder_roles[0], holder_roles[1], {"gate"}, {"enroller"}}) {
    others.emplace_back(call, role);
  }
  Gallery gallery(scheme, server, store::Access::change);
  const std::array old_shares{share_of(scheme, others[0], call.passphrase, gallery.key_name()),
                              share_of(scheme, others[1], call.passphrase, gallery.key_name())};
  const NewKeys fresh(scheme, dealer, generation_of(gallery.key_name()));

  std::array holders{Reencryptor(scheme, old_shares[0], fresh.keys.public_key),
                     Reencryptor(scheme, old_shares[1], fresh.keys.public_key)};
  const store::Roster roster = gallery.roster();
  NewGallery next(scheme, gallery, roster);
  const auto add_all = [&](std::vector<bgv::Bundle> first, const std::vector<bgv::Bundle>& second) {
    for (std::size_t i = 0; i < first.size(); ++i) {
      next.add(first[i], second[i]);
    }
  };
  Progress progress("re-keying", roster.blocks.size());
  for (const store::GalleryBlock& block : roster.blocks) {
    const bgv::Bundle old = gallery.read_block(block);
    add_all(holders[0].absorb(old, block.live), holders[1].absorb(old, block.live));
    progress.advance();
  }
  add_all(holders[0].finish(), holders[1].finish());
  for (const unsigned holder : {0, 1}) {
    add_key(call, others[holder], to_stored(scheme, fresh.name, fresh.keys.shares[holder]));
  }

  const SignalsHeld held;
  gallery.set_key_name(fresh.name);
  gallery.commit();
  publish_update(server, fresh.name, fresh.announcement);
  for (Party& party : others) {
    apply_update(call, party, to_stored(scheme, fresh.name, fresh.keys.public_key));
  }
  report_rekeying(call, server);
}

void dealer_rekey(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party dealer(call);
  const NewKeys fresh(scheme, dealer, 0);
  MessageWriter out = dealer.start_message(call.output(), "new-keys", {{"key", fresh.name}});
  out.chunk(fresh.announcement);
  for (const unsigned holder : {0, 1}) {
    out.sealed_chunk(dealer.peer(std::string(holder_roles[holder])),
                     to_stored(scheme, fresh.name, fresh.keys.shares[holder]).bytes);
  }
  out.finish();
}

void server_start_rekey(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const Message keys = server.receive(call.only_input(), "new-keys", "dealer");
  const Gallery gallery(scheme, server, store::Access::read);
  require_newer(text_detail(keys.file(), "key"), gallery.key_name());
  MessageWriter out =
      server.start_message(call.output(), "old-gallery",
                           {{"key", gallery.key_name()}, {"revision", gallery.revision()}});
  out.chunk(keys.to_bytes());
  for (const store::GalleryBlock& block : gallery.roster().blocks) {
    ByteWriter live;
    bgv::write_slots(live, scheme.layout(), block.live);
    out.chunk(live.view());
    write_bundle(out, gallery.read_block(block));
  }
  out.finish();
}

void holder_rekey(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party holder(call);
  const Message old = holder.receive(call.only_input(), "old-gallery", "server");
  const std::string old_name = text_detail(old.file(), "key");
  const bgv::KeyShare old_share = share_of(scheme, holder, call.passphrase, old_name);
  FileReader keys_file = old.enclosed(0);
  const Message keys = holder.receive(keys_file, "new-keys", "dealer");
  const StoredKey announced = announced_key(holder, keys, "dealer");
  require_newer(announced.name, old_name);
  const store::Rekeying attempt{announced.name, generation_of(announced.name),
                                generation_of(old_name), old.digest()};
  if (!attempt.begin(holder.database(), Keyring(holder, call.passphrase).has(announced.name))) {
    throw refusal("{}: its keys have been used before, and would open that attempt's halves too",
                  old.file().name())
        .with_hint(start_again);
  }
  ByteReader key_bytes(announced.bytes, keys_file.name());
  const bgv::PublicKey new_key = bgv::read_public_key(key_bytes, scheme.context);

  MessageWriter out = holder.start_message(
      call.output(), "gallery-share",
      {{"key", announced.name}, {"revision", old.header().details.value("revision", Json())}});
  out.chunk(keys.chunks()[0]);
  const auto write_all = [&](const std::vector<bgv::Bundle>& blocks) {
    for (const bgv::Bundle& block : blocks) {
      write_bundle(out, block);
    }
  };
  Reencryptor reencryptor(scheme, old_share, new_key);
  const std::size_t step = 1 + chunks_per_bundle(scheme);
  Progress progress("re-keying", old.chunks().size() / step);
  for (std::size_t next = 1; next < old.chunks().size(); next += step, progress.advance()) {
    ByteReader live = old.chunks().fields(next);
    write_all(reencryptor.absorb(read_bundle(scheme, old.chunks(), next + 1),
                                 bgv::read_slots(live, scheme.layout())));
  }
  write_all(reencryptor.finish());
  out.finish();
  // On the disk before the output appears, or the new gallery could have a key that nobody holds.
  add_key(call, holder,
          {announced.name, keys.unseal(1 + holder_number(holder), holder.identity())});
}

void server_finish_rekey(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const std::vector<Message> halves = receive_from_holders(call, server, "gallery-share");
  require_same(halves, "re-keyings");
  const std::string name = announced_key(server, halves[0], "dealer").name;
  Gallery gallery(scheme, server, store::Access::change);
  // If the name is the same this step has run before, and only its message is wanted again.
  if (name != gallery.key_name()) {
    require_newer(name, gallery.key_name());
    if (halves[0].header().details.value("revision", Json()) != gallery.revision()) {
      // These halves hold what was since removed, so their key must never become the gallery's.
      throw bad_input("{}: the gallery has changed since this re-keying began",
                      halves[0].file().name())
          .with_hint(start_again);
    }
    const store::Roster roster = gallery.roster();
    NewGallery next(scheme, gallery, roster);
    for (std::size_t chunk = 1; !next.is_complete(); chunk += chunks_per_bundle(scheme)) {
      bgv::Bundle first = read_bundle(scheme, halves[0].chunks(), chunk);
      next.add(first, read_bundle(scheme, halves[1].chunks(), chunk));
    }
    gallery.set_key_name(name);
  }
  gallery.commit();
  call.output().write(publish_update(server, name, halves[0].chunks()[0]));
  call.console.note("re-keyed; now give this step's output to both holders and every device");
}

void take_key_update(Call& call) {
  Party party(call);
  const Message update = party.receive(call.only_input(), "key-update", "server");
  apply_update(call, party, announced_key(party, update, "dealer"));
}

}  // namespace fetool::monchi
