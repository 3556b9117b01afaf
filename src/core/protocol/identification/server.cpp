#include "core/protocol/identification/server.hpp"

#include "core/base/output_file.hpp"
#include "core/base/remedy.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/sample.hpp"
#include "core/protocol/backup/key_fit.hpp"
#include "core/protocol/site.hpp"
#include "core/store/devices.hpp"
#include "core/store/head_count.hpp"
#include "core/store/quotas.hpp"

namespace fetool::identification {
namespace {

// The server keeps a copy of its last update, for parties that missed it.
constexpr std::string_view key_update_name = "key-update.msg";
// It has this name until the gallery is under its key.
constexpr std::string_view next_update_name = "key-update.next";

using store::Access;
using store::BlockGallery;

}  // namespace

Error with_restart(const Error& error, const Party& party) {
  const Protocol& protocol = party.site().protocol();
  const auto rekeying = std::ranges::find(protocol.exchanges, "gallery rekey", &Exchange::name);
  return error.with_remedy(Remedy::restart_rekeying, {std::string(rekeying->steps[0].roles[0])});
}

void require_newer_key(const Party& party, const std::string& key, const std::string& than) {
  if (generation_of(key) <= generation_of(than)) {
    throw with_restart(
        refusal("the keys of generation {} are no newer than the gallery's", generation_of(key)),
        party);
  }
}

Json Server::facts(const store::Database& database) {
  return {{"people", store::head_count(database)},
          {"templates", BlockGallery::live_positions(database)},
          {"dead_positions", BlockGallery::dead_positions(database)},
          {"key_generation", generation_of(BlockGallery::key_name(database))}};
}

BlockGallery& Server::gallery(Access access) {
  if (const auto locked = locked_.lock()) {
    return *locked;
  }
  auto locked =
      std::make_shared<BlockGallery>(database(), setup(), format_->slots_per_block(), access);
  locked_ = locked;
  return site().run().keep(locked);
}

OpenBlock Server::opener() {
  return [&blocks = gallery(Access::read)](const store::GalleryBlock& block) {
    return blocks.open(block);
  };
}

IdList Server::list() {
  const std::vector<std::string> ids = gallery(Access::read).roster().ids;
  const RowsByPerson rows(ids);
  IdList list;
  for (std::size_t person = 0; person < rows.people(); ++person) {
    list.ids.push_back(ids[rows.first_of(person)]);
  }
  return list;
}

std::string Server::revision() {
  return std::to_string(gallery(Access::read).revision());
}

Removed Server::remove(const Ids& people) {
  BlockGallery& blocks = gallery(Access::change);
  std::size_t templates = 0;
  for (const std::string& id : people.ids) {
    templates += blocks.remove(id);
  }
  log_removal(*this, people.ids);
  blocks.commit();
  return {people.ids.size(), templates, BlockGallery::dead_positions(database())};
}

void Server::unlock(const Ids& people) {
  const BlockGallery& blocks = gallery(Access::read);
  store::Transaction transaction(database());
  const store::Log log(database());
  for (const std::string& id : people.ids) {
    store::Quotas(database(), store::Quotas::of_ids, log.time())
        .forget(blocks.roster_of(id).ids[0]);
  }
  log.add_people({"unlock"}, people.ids);
  transaction.commit();
}

Checked Server::check() {
  const BlockGallery& blocks = gallery(Access::read);
  database().check_integrity();
  std::deque<FileReader> keys;
  keys.emplace_back(Source::open(folder() / party_key_name));
  backup::add_keys_beside(site().protocol(), std::filesystem::canonical(folder()).parent_path(),
                          keys);
  at_place(folder().string(),
           [&] { backup::require_keys_fit(site().protocol(), keys, site().passphrase()); });
  const store::Roster all = blocks.roster();
  check_blocks(*format_, *this, blocks.key_name(), all.blocks, opener());
  return {store::head_count(database()),
          {{"templates", all.ids.size()},
           {"blocks", all.blocks.size()},
           {"dead_positions", BlockGallery::dead_positions(database())}}};
}

Split Server::split(const SplitOrder& order) {
  return split_gallery(*this, *format_, order, [&]() -> auto& { return gallery(Access::read); });
}

void Server::require_key(const std::string& name, const std::string& sender,
                         const std::string& key) {
  if (const std::string own = gallery(Access::read).key_name(); key != own) {
    if (generation_of(key) > generation_of(own)) {
      throw bad_input(
          "{}: is under the key of generation {}, and the gallery under that of {}: a re-keying "
          "has made this copy of the gallery useless",
          name, generation_of(key), generation_of(own))
          .with_hint("restore a later backup of the server");
    }
    throw bad_input("{}: is under the key of generation {}, and the gallery under that of {}", name,
                    generation_of(key), generation_of(own))
        .with_remedy(Remedy::give_key_update, {sender});
  }
}

void Server::begin_enrolment(const std::string& name, const std::string& sender,
                             const std::string& key) {
  at_place(name, [&] { require_may_enrol(*this, sender); });
  require_key(name, sender, key);
  gallery(Access::change).next_enrolment();
}

// Or an old message would bring back someone who has been removed.
void Server::use_up(const std::string& name, const std::string& enrolment) {
  if (!site().together() && !gallery(Access::change).take_enrolment(enrolment)) {
    throw refusal("{}: has been enrolled before, and is good only once", name);
  }
}

void Server::name_templates(const std::string& name, Placed placed,
                            std::span<const std::string>& ids, store::Enrolling mode) {
  BlockGallery& blocks = gallery(Access::change);
  at_place(name, [&] {
    if (placed.count > ids.size()) {
      throw bad_input("damaged: its templates do not fit its ids");
    }
    for (const std::string& id : ids.first(placed.count)) {
      blocks.name(placed.first_position++, id, mode);
    }
  });
  ids = ids.subspan(placed.count);
}

std::string Server::claimed_id(const std::string& name, const std::string& sent,
                               const Claim& claim) {
  if (!sent.empty() && !claim.id.empty() && sent != claim.id) {
    throw bad_input("{}: claims to be {}, not {}", name, in_quotes(sent), in_quotes(claim.id));
  }
  return sent.empty() ? claim.id : sent;
}

// Scattering one comparison would gain nothing, and would show which shard has the person.
void Server::refuse_claim(const std::string& name, const std::string& sent) {
  if (!sent.empty()) {
    throw bad_input("{}: claims an id, and so needs no shards", name)
        .with_remedy(Remedy::evaluate_at_server);
  }
}

std::shared_ptr<store::Roster> Server::roster_of(const std::string& id) {
  const BlockGallery& blocks = gallery(Access::read);
  if (!id.empty()) {
    return std::make_shared<store::Roster>(blocks.roster_of(id));
  }
  if (!everyone_ || everyone_revision_ != blocks.revision()) {
    everyone_ = std::make_shared<store::Roster>(blocks.roster());
    everyone_revision_ = blocks.revision();
  }
  return everyone_;
}

ShardList Server::current_shards(Later<store::Stamp> stamp) {
  ShardList list{shards_of_last_split(*this, gallery(Access::read)), {}, std::move(stamp)};
  ByteWriter keys;
  for (const ShardEntry& shard : list.shards) {
    keys.raw(roster_key(*this, shard.identity));
  }
  list.roster_keys = keys.take();
  return list;
}

void Server::require_newer(const std::string& key) {
  require_newer_key(*this, key, gallery(Access::read).key_name());
}

KeyUpdate Server::commit_rekeying(const std::string& name, const Announcement& key,
                                  std::int64_t revision,
                                  const std::function<void(BlockGallery&)>& lay_out) {
  key.open(*this);
  BlockGallery& blocks = gallery(Access::change);
  settle_update();
  // If the name is the same this step has run before, and only its message is wanted again.
  if (key.name != blocks.key_name()) {
    require_newer(key.name);
    if (revision != blocks.revision()) {
      // The new blocks hold what was since removed, so their key must never become the gallery's.
      throw with_restart(bad_input("{}: the gallery has changed since this re-keying began", name),
                         *this);
    }
    lay_out(blocks);
    blocks.set_key_name(key.name);
    store::Log(database()).add({"rekeying"});
  }
  site().run().keep(std::make_shared<SignalsHeld>());
  // The copy comes first, so that devices can fetch the gallery's key whenever this is killed.
  OutputFile copy(folder() / next_update_name, {.replace = true});
  Envelope(*this, KeyUpdate{key}).write(copy);
  copy.commit();
  blocks.commit();
  settle_update();
  return {key};
}

KeyUpdate Server::read_update(std::string_view file) {
  return *Envelope(FileReader(Source::open(folder() / file))).open<KeyUpdate>(*this);
}

void Server::settle_update() {
  if (std::filesystem::exists(folder() / next_update_name) &&
      read_update(next_update_name).key.name == gallery_key()) {
    std::error_code done_by_another;
    std::filesystem::rename(folder() / next_update_name, folder() / key_update_name,
                            done_by_another);
    sync_folder(folder());
  }
}

KeyUpdate Server::latest_update() {
  settle_update();
  return read_update(key_update_name);
}

StoredKey Server::latest_public_key() {
  settle_update();
  if (!std::filesystem::exists(folder() / key_update_name)) {
    return {};
  }
  return read_update(key_update_name).key.open(*this);
}

Rekeyed Server::report_rekeying() {
  Rekeyed done{BlockGallery::live_positions(database()), {}, folder() / key_update_name};
  for (const store::Device& device : store::Devices(database()).list()) {
    if (!device.revoked && device.identity.name != device.identity.role) {
      done.devices_left.push_back(device.identity.name);
    }
  }
  return done;
}

}  // namespace fetool::identification
