#include "core/protocols/trio/repair.hpp"

#include "core/base/output_file.hpp"
#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/party_folder.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/protocols/trio/turn.hpp"
#include "core/random/system.hpp"
#include "core/store/devices.hpp"
#include "core/store/log.hpp"

namespace fetool::trio {
namespace {

std::vector<std::size_t> all_but(std::size_t server) {
  std::vector others{server_a, server_b, server_c};
  std::erase(others, server);
  return others;
}

void toggle_escrow(Seed& seed, std::size_t server, const Identity& first, const Identity& second) {
  toggle(seed, {seed_of({label("fetool trio escrow"), first.storage_key(), second.storage_key()}),
                0, server});
}

// The batches do not depend on where this server's blocks end, so both survivors' are alike.
Pieces<store::ShareRows> recovery_terms(store::ShareBlocks blocks, std::size_t row_words,
                                        std::size_t survivor, std::size_t lost, Seed pad) {
  const std::size_t step = store::rows_per_share_block(row_words);
  Progress progress("repairing", divide_up(blocks.rows(), step));
  for (std::size_t first = 0; first < blocks.rows(); first += step, progress.advance()) {
    store::ShareRows rows = blocks.load(first, std::min(step, blocks.rows() - first));
    to_recovery_term(survivor, lost, rows.words, {pad, 0, first});
    co_yield rows;
  }
}

void write_recovered(const All<RepairPart>& pair, std::size_t lost, std::size_t row_words,
                     store::ShareWriter& writer) {
  Pieces<store::ShareRows> others = pair[1]->terms();
  for (store::ShareRows& rows : pair[0]->terms()) {
    const store::ShareRows* other = others.next();
    if (other == nullptr || other->keys != rows.keys || other->words.size() != rows.words.size()) {
      pair[1].damaged("its rows are not those of the other part");
    }
    recover(lost, rows.words, other->words);
    at_place(pair[0].name(), [&] {
      rows.for_each(row_words, [&](const auto& key, auto id, auto words) {
        store::check_id(id);
        writer.add(key, id, words);
      });
    });
  }
}

void copy_devices(const store::Database& from, const store::Database& to) {
  for (const store::Device& device : store::Devices(from).list()) {
    store::Devices(to).add(device.identity, device.rights);
    if (device.revoked) {
      store::Devices(to).revoke(device.identity.name);
    }
  }
  store::Policy::of(from).save(to);
}

}  // namespace

identification::StoredKey escrow_of(const std::array<Seed, server_count>& seeds) {
  ByteWriter out;
  for (std::size_t server = 0; server < server_count; ++server) {
    const std::vector others = all_but(server);
    Seed hidden = seeds[server];
    toggle_escrow(hidden, server, box_opener(others[0], seeds[others[0]]),
                  box_opener(others[1], seeds[others[1]]));
    out.raw(hidden);
  }
  return {std::string(escrow_entry), out.take()};
}

RepairRequest Server::request_repair() {
  take_turn(site(), store::Access::change);
  const Seed seed = random::fresh_seed();
  keyring_.edit([&](std::vector<identification::StoredKey>& keys) {
    std::erase_if(keys, [](const auto& key) { return key.name == repair_entry; });
    keys.push_back({std::string(repair_entry), ByteWriter().raw(seed).take()});
  });
  return {box_opener(index_, seed).public_part().sealing_key};
}

Identity Server::repair_opener(const RepairPart& part, const std::string& name) {
  if (const std::string entry(repair_entry); part.server == role() && keyring_.has(entry)) {
    Seed seed;
    keyring_.fields_of(entry).fill(seed);
    if (Identity own = box_opener(index_, seed); own.public_part().sealing_key == part.sealing) {
      return own;
    }
  }
  throw bad_input("{}: does not answer the last request that {} made for a repair", name, role());
}

RepairPart Server::give_part(const Verified<RepairRequest>& request) {
  const std::size_t lost = sending_server(request);
  if (lost == index_) {
    throw bad_input("{}: is this server's own request, which is for the other two", request.name());
  }
  const store::ShareGallery& rows = gallery(store::Access::read);
  const store::ShareGallery::State now = state();
  const std::size_t other = server_a + server_b + server_c - lost - index_;
  // Under one pad, two different rows would show their difference.
  const Seed pad = seed_of({label("fetool trio repair"), keys_of(now.key).keys.with[other],
                            request->sealing, now.roster});
  store::Transaction transaction(database());
  store::Log(database()).add({.event = "repair", .detail = "for " + request.sender().role});
  transaction.commit();
  return {request.sender().role,
          request->sealing,
          now.key,
          now.roster,
          now.people,
          tuning(),
          rows.enrolments(),
          [blocks = rows.blocks(), words = encoding().row_words(), own = index_, lost, pad] {
            return recovery_terms(blocks, words, own, lost, pad);
          }};
}

Repaired Server::take_parts(const All<RepairPart>& parts) {
  const All<RepairPart> pair = one_from_each(parts, all_but(index_), sending_server);
  const RepairPart& part = *pair[0];
  const auto standing_of = [&](const Verified<RepairPart>& one) {
    return at_place(one.name(), [&] {
      identification::generation_of(one->key);
      return Standing{one.sender().role, one->key, one->roster,
                      rule_digest(tests_of(tuned(setup().params, one->tuning)))};
    });
  };
  require_in_step(std::array{standing_of(pair[0]), standing_of(pair[1])});
  {
    const auto rows = lock_gallery(store::Access::change);
    rows->replace_all(part.people, [&](store::ShareWriter& writer) {
      write_recovered(pair, index_, encoding().row_words(), writer);
    });
    if (rows->blocks().roster_digest() != part.roster) {
      pair[0].damaged("its rows are not those of its roster");
    }
    rows->set_key(part.key, part.key == gallery_key() ? store::ShareGallery::key_update(database())
                                                      : Bytes());
    for (const std::string& enrolment : part.enrolments) {
      rows->take_enrolment(enrolment);
    }
    store::Policy policy = store::Policy::of(database());
    policy.tuning = part.tuning;
    policy.save(database());
    store::Log(database()).add({.event = "repair", .detail = "taken"});
    rows->commit();
  }
  keyring_.edit([&](std::vector<identification::StoredKey>& keys) {
    std::erase_if(
        keys, [&](const auto& key) { return key.name != escrow_entry && key.name != part.key; });
  });
  return {role(), part.people, !has_keys()};
}

std::optional<std::size_t> server_to_repair(Site& site) {
  std::vector<Standing> all;
  std::optional<std::size_t> keyless;
  for (std::size_t server = 0; server < server_count; ++server) {
    if (!site.has(server_roles[server])) {
      return server;
    }
  }
  for (std::size_t server = 0; server < server_count; ++server) {
    auto& party = site.party<Server>(server_roles[server]);
    all.push_back(party.standing());
    keyless = party.has_keys() ? keyless : server;
  }
  const auto agree = [&](const std::vector<std::size_t>& two) {
    const auto parts = [&](std::size_t i) {
      return std::tie(all[i].key, all[i].roster, all[i].rule);
    };
    return parts(two[0]) == parts(two[1]);
  };
  if (agree(all_but(server_a)) && agree(all_but(server_b))) {
    return keyless;
  }
  for (std::size_t server = 0; server < server_count; ++server) {
    if (agree(all_but(server))) {
      return server;
    }
  }
  throw bad_input("no two servers have the same gallery, keys and rule")
      .with_hint(
          "first bring two into step, by repeating or undoing the changes that they differ in");
}

std::filesystem::path recreate_server(Site& site, std::size_t lost) {
  const std::vector others = all_but(lost);
  auto& first = site.party<Server>(server_roles[others[0]]);
  identification::Keyring keyring(first);
  const identification::StoredKey escrow{
      std::string(escrow_entry),
      ByteWriter().raw(keyring.fields_of(std::string(escrow_entry)).rest()).take()};
  ByteReader in(escrow.bytes, first.key_file().name());
  Seed seed;
  in.raw(lost * seed.size());
  in.fill(seed);
  toggle_escrow(seed, lost, first.identity(), site.party(server_roles[others[1]]).identity());
  const PublicIdentity identity = box_opener(lost, seed).public_part();
  if (identity.verifying_key != first.peer(identity.name).verifying_key) {
    in.damaged("it cannot give back another server's identity");
  }

  const std::filesystem::path target = folder_of(first.folder()) / identity.name;
  if (std::filesystem::exists(target) && !std::filesystem::is_empty(target)) {
    throw bad_input("{}: is not a server's folder, or is damaged", target.string())
        .with_hint("move it away, and it will be written anew");
  }
  SetupFolder folder(target, site.protocol().kinds(), site.setup(),
                     first.key_file().is_protected() ? &site.passphrase() : nullptr);
  write_party(site.protocol(), folder, "", identity, seed, first.fixed_parties(),
              {[&](std::string_view, ChunkWriter& out) { escrow.write(out); },
               [&](std::string_view, const store::Database& database) {
                 store::ShareGallery::create(database, "0-none");
                 copy_devices(first.database(), database);
               }});
  folder.commit({}, false);
  return target / party_key_name;
}

std::vector<Step> repair_steps(std::size_t server) {
  const std::vector others = all_but(server);
  return {step({server_roles[server]}, {}, &Server::request_repair),
          step({server_roles[others[0]], server_roles[others[1]]}, {}, &Server::give_part),
          step({server_roles[server]}, {}, &Server::take_parts)};
}

}  // namespace fetool::trio
