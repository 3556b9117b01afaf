#include "core/protocols/trio/server.hpp"

#include <unordered_set>

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/permissions.hpp"
#include "core/protocols/trio/turn.hpp"
#include "core/store/id_errors.hpp"
#include "core/store/quotas.hpp"

namespace fetool::trio {
namespace {

using identification::generation_of;
using store::Access;

void put_big_endian(std::span<std::uint8_t> bytes, std::uint64_t number) {
  for (std::size_t i = bytes.size(); i > 0; number >>= 8) {
    bytes[--i] = static_cast<std::uint8_t>(number);
  }
}

// It covers all that was signed, so servers that were given different messages have different
// rosters, whatever those are called.
store::RowKey first_key_of(const Verified<Enrolment>& enrolment) {
  store::RowKey key =
      digest_of({label("fetool trio enrolment"), enrolment->name, enrolment.digest()});
  put_big_endian(std::span(key).first(6), enrolment->made);
  put_big_endian(std::span(key).subspan(store::enrolment_key_bytes), 0);
  return key;
}

void write_rows(const Enrolment& enrolment, store::RowKey key, std::size_t server,
                std::size_t row_words, store::ShareWriter& writer) {
  std::size_t done = 0;
  bool fits = true;
  for (const Enrolment::Batch& batch : enrolment.batches()) {
    fits = fits && batch.rows <= enrolment.ids.size() - done;
    const Words words = batch.shares.share_of(server, batch.rows * row_words);
    for (std::size_t row = 0; fits && row < batch.rows; ++row, ++done) {
      put_big_endian(std::span(key).subspan(store::enrolment_key_bytes), done);
      writer.add(key, enrolment.ids[done], std::span(words).subspan(row * row_words, row_words));
    }
  }
  if (!fits || done != enrolment.ids.size()) {
    throw bad_input("damaged: its templates do not fit its ids");
  }
}

}  // namespace

std::string gallery_digest(const store::ShareGallery::State& state) {
  const Digest digest =
      digest_of({label("fetool trio gallery"), bytes_of(state.key), state.roster});
  return to_hex(ByteView(digest).first(16));
}

std::shared_ptr<store::ShareGallery> Server::lock_gallery(Access access) {
  // A re-keying renews the blocks' key too, or a key file from before a passphrase would undo it.
  const auto format_of = [this](const std::string& key) {
    store::ShareFormat format{encoding().row_words(), {}, key_file().is_protected()};
    if (keyring_.has(key)) {
      format.key = seed_of({label("fetool trio blocks"), keys_of(key).keys.with[index_]});
    } else if (const std::string entry = key + std::string(blocks_ending); keyring_.has(entry)) {
      keyring_.fields_of(entry).fill(format.key);
    }
    return format;
  };
  return std::make_shared<store::ShareGallery>(database(), setup(), format_of, access);
}

store::ShareGallery& Server::gallery(Access access) {
  if (const auto locked = locked_.lock()) {
    return *locked;
  }
  const auto locked = lock_gallery(access);
  locked_ = locked;
  return site().run().keep(locked);
}

std::vector<Server*> Server::at_hand() {
  if (!site().together()) {
    return {this};
  }
  std::vector<Server*> all(server_count);
  std::ranges::transform(server_roles, all.begin(),
                         [&](std::string_view role) { return &site().party<Server>(role); });
  return all;
}

// Galleries are always locked in the servers' order.
store::ShareGallery& Server::begin_change() {
  take_turn(site(), Access::change);
  for (Server* server : at_hand()) {
    server->gallery(Access::change);
  }
  return gallery(Access::change);
}

void Server::commit_change() {
  if (!site().together() || index_ == server_a) {
    const SignalsHeld held;
    for (Server* server : at_hand()) {
      server->gallery(Access::change).commit();
    }
  }
}

Standing Server::standing() {
  const store::ShareGallery::State now = state();
  return {role(), now.key, now.roster, rule_digest(tests_of(params()))};
}

ServerKeys Server::keys_of(const std::string& key) {
  if (keyring_.has(key)) {
    return ServerKeys::read(keyring_.fields_of(key), index_);
  }
  if (key == gallery_key()) {
    throw bad_input("{} has been repaired, and has no keys yet", name())
        .with_remedy(Remedy::rekey_after_repair);
  }
  throw bad_input("this search is under other keys than {} has now", name())
      .with_remedy(Remedy::try_again);
}

void Server::require_key(const std::string& key, const std::string& name,
                         const std::string& sender) {
  const std::string own = gallery_key();
  if (key == own) {
    return;
  }
  const std::int64_t generation = at_place(name, [&] { return generation_of(key); });
  const Error error =
      bad_input("is under the keys of generation {}, and the gallery of {} under {} of {}",
                generation, role(), generation == generation_of(own) ? "others" : "those",
                generation_of(own))
          .at(name);
  throw generation < generation_of(own) ? error.with_remedy(Remedy::give_key_update, {sender})
                                        : error.with_remedy(Remedy::finish_rekeying, {role()});
}

Identity Server::opener(const std::string& key, const std::string& name,
                        const std::string& sender) {
  require_key(key, name, sender);
  return box_opener(index_, keys_of(key).sealing);
}

Enrolled Server::enrol(const All<Enrolment>& enrolments, const Admission& admission) {
  store::ShareGallery& rows = begin_change();
  require_revision(admission.revision);
  Enrolled enrolled;
  for (const Verified<Enrolment>& enrolment : enrolments) {
    const std::string& sender = enrolment.sender().name;
    const store::RowKey first = first_key_of(enrolment);
    require_key(enrolment->address.key, enrolment.name(), sender);
    at_place(enrolment.name(), [&] {
      require_may_enrol(*this, sender);
      // Or an old message would bring back someone who has been removed.
      if (!site().together() && !rows.take_enrolment(to_hex(first))) {
        throw refusal("has been enrolled before, and is good only once");
      }
      rows.enrol(first, enrolment->ids, admission.mode, [&](store::ShareWriter& writer) {
        write_rows(*enrolment, first, index_, encoding().row_words(), writer);
      });
    });
    log_enrolment(store::Log(database()), sender, enrolment->ids, admission.mode);
    enrolled.count += enrolment->ids.size();
  }
  commit_change();
  return enrolled;
}

Notice Server::give_notice(const All<Enrolment>& enrolments, const Admission& admission) {
  begin_change();
  require_revision(admission.revision);
  const std::string& device = enrolments.front().sender().name;
  require_may_enrol(*this, device);
  const store::ShareGallery::State now = state();
  keys_of(now.key);
  return {device, now.key, now.roster};
}

// Servers with one roster judge ids alike. Replacing works on any, and can bring them together.
void Server::heed_notice(const Verified<Notice>& notice, const Admission& admission) {
  require_may_enrol(*this, notice->device);
  const store::ShareGallery::State now = state();
  keys_of(now.key);
  const bool replaces = admission.mode == store::Enrolling::replace;
  require_in_step(std::array{
      Standing{role(), now.key, now.roster},
      Standing{notice.sender().role, notice->key, replaces ? now.roster : notice->roster}});
  require_revision(admission.revision);
}

void Server::enrol_before_hub(const All<Enrolment>& enrolments, const Admission& admission) {
  enrol(enrolments, admission);
}

// On one machine a person need only be at some server, so that a removal can be finished.
void Server::require_enrolled(const std::vector<std::string>& ids) {
  store::ShareGallery::Counts total;
  for (Server* server : at_hand()) {
    for (const auto& [id, rows] : server->gallery(Access::read).count_rows(ids)) {
      total[id] += rows;
    }
  }
  for (const std::string& id : ids) {
    if (total[id] == 0) {
      throw store::not_enrolled(id);
    }
  }
}

identification::Removed Server::erase(const std::vector<std::string>& ids) {
  store::ShareGallery& rows = begin_change();
  const store::ShareGallery::Counts counts = rows.count_rows(ids);
  rows.remove(counts);
  log_removal(*this, ids);
  commit_change();
  identification::Removed removed{ids.size()};
  for (const auto& [id, count] : counts) {
    removed.templates += std::max<std::size_t>(count, 1);
  }
  return removed;
}

identification::Removed Server::remove(const Ids& people) {
  begin_change();
  require_enrolled(people.ids);
  return erase(people.ids);
}

Removal Server::order_removal(const Ids& people) {
  begin_change();
  require_enrolled(people.ids);
  return {people.ids};
}

identification::Removed Server::take_removal(const Verified<Removal>& removal) {
  return erase(removal->ids);
}

void Server::remove_before_hub(const Verified<Removal>& removal) {
  erase(removal->ids);
}

IdList Server::list() {
  const store::ShareBlocks blocks = gallery(Access::read).blocks();
  IdList all;
  std::unordered_set<std::string> seen;
  for (std::size_t block = 0; block < blocks.list().size(); ++block) {
    store::for_each_line(blocks.ids_in(block), [&](std::string_view id) {
      at_place(folder().string(), [&] { store::check_id(id); });
      if (seen.emplace(id).second) {
        all.ids.emplace_back(id);
      }
    });
  }
  return all;
}

void Server::unlock(const Ids& people) {
  require_enrolled(people.ids);
  store::Transaction transaction(database());
  const store::Log log(database());
  for (const std::string& id : people.ids) {
    store::Quotas(database(), store::Quotas::of_ids, log.time()).forget(id);
  }
  log.add_people({"unlock"}, people.ids);
  transaction.commit();
}

Checked Server::check() {
  take_turn(site(), Access::read);
  const store::ShareBlocks blocks = gallery(Access::read).blocks();
  database().check_integrity();
  const store::ShareGallery::State now = state();
  Progress progress("checking", blocks.rows());
  blocks.read(
      0, blocks.rows(),
      [&](auto words) { progress.advance(words.size() / encoding().row_words()); }, nullptr);
  if (blocks.roster_digest() != now.roster) {
    throw bad_input("{}: damaged: its blocks do not hold the people that its store vouches for",
                    folder().string());
  }
  keys_of(now.key);
  if (index_ == server_c) {
    std::vector<Standing> all;
    std::ranges::transform(at_hand(), std::back_inserter(all), &Server::standing);
    require_in_step(all);
  }
  return {now.people,
          {{"templates", now.rows},
           {"blocks", blocks.list().size()},
           {"gallery_digest", gallery_digest(now)}}};
}

}  // namespace fetool::trio
