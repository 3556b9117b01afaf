// A re-keying gives the servers new keys, and moves every share to another line. No share travels.
// All that is secret in it follows from seeds that are drawn for it and erased at its end, so a
// recording of it is of no use with a folder from before it, or with one from after.

#include <sodium.h>

#include "core/base/output_file.hpp"
#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/protocols/trio/turn.hpp"
#include "core/random/system.hpp"
#include "core/store/devices.hpp"
#include "core/store/log.hpp"

namespace fetool::trio {
namespace {

constexpr std::string_view update_file = "key-update.msg";
// A may finish any of the last few attempts, and a server that has made its offer must follow.
constexpr std::ptrdiff_t most_offers = 8;

bool is_offer(const identification::StoredKey& key) {
  return key.name.ends_with(offer_ending);
}

// What a server derives from the seed that it drew for one attempt.
class Offered {
 public:
  Offered(std::size_t server, const Seed& seed) : server_(server), seed_(seed) {}

  NewKeys public_keys() const {
    NewKeys keys{{}, box_opener(server_, part("sealing")).public_part().sealing_key};
    crypto_scalarmult_base(keys.ephemeral.data(), part("ephemeral").data());
    return keys;
  }

  ServerKeys lasting_keys(const Agreement& agreed) const {
    ServerKeys own{{server_}, part("sealing")};
    for (std::size_t other = 0; other < server_count; ++other) {
      own.keys.with[other] = other == server_ ? part("own") : agreed_with(other, agreed, "pair");
    }
    return own;
  }

  // A's alone.
  Seed slopes(const Agreement& agreed) const {
    return seed_of({part("slopes"), agreed.transcript});
  }

  // Hides the seed of the slopes between A and another, or shows it.
  Seed toggle_slopes(Seed slopes, std::size_t other, const Agreement& agreed) const {
    toggle(slopes, {agreed_with(other, agreed, "slopes"), 0, 0});
    return slopes;
  }

 private:
  Seed part(std::string_view use) const {
    return seed_of({label("fetool trio offer"), label(use), seed_});
  }

  Seed agreed_with(std::size_t other, const Agreement& agreed, std::string_view use) const {
    Seed point;
    if (crypto_scalarmult(point.data(), part("ephemeral").data(),
                          agreed.keys[other].ephemeral.data()) != 0) {
      throw bad_input("the new key of {} is not valid", server_roles[other]);
    }
    return seed_of({label("fetool trio agreed"), label(use), agreed.transcript, point});
  }

  std::size_t server_;
  Seed seed_;
};

Error with_new_start(const Error& error) {
  return error.with_remedy(Remedy::restart_rekeying, {std::string(server_roles[server_a])});
}

}  // namespace

// It is on the disk before its public keys leave.
Seed Server::offered_seed(const std::string& attempt, bool may_draw) {
  const std::string entry = attempt + std::string(offer_ending);
  if (!keyring_.has(entry) && !may_draw) {
    const Error error = bad_input("{} has no offer open for this re-keying", name());
    throw index_ == server_a ? with_new_start(error) : error.with_remedy(Remedy::bring_into_step);
  }
  if (!keyring_.has(entry)) {
    keyring_.edit([&](std::vector<identification::StoredKey>& keys) {
      if (std::ranges::count_if(keys, is_offer) >= most_offers) {
        keys.erase(std::ranges::find_if(keys, is_offer));
      }
      keys.push_back({entry, ByteWriter().raw(random::fresh_seed()).take()});
    });
  }
  Seed seed;
  keyring_.fields_of(entry).fill(seed);
  return seed;
}

// Offers for a later re-keying stay, since this may be an update that is given twice.
void Server::keep_only(const std::string& key) {
  const auto is_spent = [&](const identification::StoredKey& entry) {
    return entry.name != key && entry.name != key + std::string(blocks_ending) &&
           entry.name != escrow_entry &&
           identification::generation_of(entry.name) <= identification::generation_of(key);
  };
  if (std::ranges::any_of(keyring_.keys(), is_spent)) {
    keyring_.edit([&](auto& keys) { std::erase_if(keys, is_spent); });
  }
}

// The new keys are stored first, and the old erased last, so the gallery never lacks its own.
void Server::move_to(const KeyUpdate& update, ByteView as_sent, const Agreement& agreed,
                     const Seed& slopes) {
  const Offered offered(index_, offered_seed(update.attempt.name, false));
  keyring_.add(offered.lasting_keys(agreed).stored(agreed.name));
  const auto rows = lock_gallery(store::Access::change);
  const store::ShareGallery::State now = state();
  if (now.key != update.attempt.old_key ||
      (index_ == server_a && now.roster != update.attempt.roster)) {
    throw with_new_start(bad_input("the gallery has changed since this re-keying began"));
  }
  const store::ShareBlocks old = rows->blocks();
  rows->set_key(agreed.name, as_sent);
  rows->replace_all(now.people, [&](store::ShareWriter& writer) {
    Progress progress("re-keying", old.list().size());
    for (std::size_t block = 0; block < old.list().size(); ++block, progress.advance()) {
      // By the row's key, since a server may have missed a removal.
      old.load(block).for_each(encoding().row_words(), [&](const auto& key, auto id, auto words) {
        refresh(index_, words, {seed_of({slopes, key}), 0, 0});
        writer.add(key, id, words);
      });
    }
  });
  store::Log(database()).add({"rekeying"});
  rows->commit();
}

RekeyingStart Server::start_rekeying() {
  take_turn(site(), store::Access::change);
  const store::ShareGallery::State now = state();
  const Attempt attempt{identification::fresh_key_name(identification::generation_of(now.key) + 1),
                        now.key, now.roster};
  offered_seed(attempt.name, true);
  return {attempt, store::ShareGallery::key_update(database())};
}

KeyOffer Server::offer_keys(const Verified<RekeyingStart>& start) {
  const Attempt& attempt = start->attempt;
  if (gallery_key() != attempt.old_key && !start->last_update.empty()) {
    take_update(Envelope(start->last_update, start.name()).open<KeyUpdate>(*this));
  }
  // An enrolment that has reached only some could not be opened by the others afterwards.
  const store::ShareGallery::State now = state();
  at_place(start.name(), [&] {
    require_in_step(std::array{Standing{role(), now.key, now.roster},
                               Standing{start.sender().role, attempt.old_key, attempt.roster}});
  });
  return {attempt, Offered(index_, offered_seed(attempt.name, true)).public_keys()};
}

KeyUpdate Server::finish_rekeying(const All<KeyOffer>& given) {
  const All<KeyOffer> offers = one_from_each(given, {server_b, server_c}, sending_server);
  KeyUpdate update{offers[0]->attempt, {}, {offers[0].envelope(), offers[1].envelope()}};
  // This step has run before, and only its message is wanted again.
  if (gallery_key() != update.attempt.old_key &&
      !store::ShareGallery::key_update(database()).empty() &&
      latest_update().attempt == update.attempt) {
    settle(gallery_key());
    return latest_update();
  }
  const Offered offered(index_, offered_seed(update.attempt.name, false));
  update.keys = offered.public_keys();
  const Agreement agreed(update, *this);
  const Seed slopes = offered.slopes(agreed);
  for (const std::size_t other : {server_b, server_c}) {
    update.hidden_slopes[other - 1] = offered.toggle_slopes(slopes, other, agreed);
  }
  move_to(update, message_to_bytes(Envelope(*this, update)), agreed, slopes);
  settle(agreed.name);
  return update;
}

void Server::take_update(const Verified<KeyUpdate>& update) {
  const Agreement agreed(*update, *this);
  const std::string own = gallery_key();
  if (own == update->attempt.old_key) {
    const Offered offered(index_, offered_seed(update->attempt.name, false));
    move_to(*update, message_to_bytes(update.envelope()), agreed,
            offered.toggle_slopes(update->hidden_slopes.at(index_ - 1), server_a, agreed));
  } else if (own != agreed.name &&
             identification::generation_of(own) <= identification::generation_of(agreed.name)) {
    throw bad_input("{}: does not follow from the keys that {} has", update.name(), name())
        .with_remedy(Remedy::bring_into_step);
  }
  settle(gallery_key());
}

// Each server keeps a copy of the update, for any party that has missed it.
void Server::settle(const std::string& key) {
  lock_gallery(store::Access::change);  // That erases any old shares.
  keep_only(key);
  if (const Bytes update = store::ShareGallery::key_update(database()); !update.empty()) {
    OutputFile copy(folder() / update_file, {.replace = true});
    copy.write(update);
    copy.commit();
  }
}

KeyUpdate Server::latest_update() {
  const Bytes update = store::ShareGallery::key_update(database());
  if (update.empty()) {
    throw bad_input("{} has no new keys to give", name()).with_remedy(Remedy::rekey_after_repair);
  }
  return *Envelope(update, database().path()).open<KeyUpdate>(*this);
}

identification::Rekeyed Server::report_rekeying() {
  identification::Rekeyed done{state().rows, {}, folder() / update_file};
  for (const store::Device& device : store::Devices(database()).list()) {
    if (!device.revoked && device.identity.name != device.identity.role) {
      done.devices_left.push_back(device.identity.name);
    }
  }
  return done;
}

}  // namespace fetool::trio
