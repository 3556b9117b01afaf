#include "core/protocols/monchi/protocol.hpp"

#include "core/protocol/identification/exchanges.hpp"
#include "core/protocol/party_folder.hpp"
#include "core/protocols/monchi/dealer.hpp"
#include "core/protocols/monchi/device.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/protocols/monchi/holder.hpp"
#include "core/protocols/monchi/server.hpp"
#include "core/random/system.hpp"
#include "core/store/dealer.hpp"

namespace fetool::monchi {
namespace {

bool is_holder(std::string_view role) {
  return role == holder_roles[0] || role == holder_roles[1];
}

// The dealer's work. It keeps nothing of the keys.
void create(const Protocol& protocol, SetupFolder& folder) {
  const Scheme scheme(folder.setup());
  const bgv::Keys keys = bgv::generate_keys(scheme.context, random::fresh_seed());
  const std::string name = identification::fresh_key_name(1);
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    if (is_holder(role)) {
      to_stored(scheme, name, keys.shares[role == holder_roles[0] ? 0 : 1]).write(out);
    } else if (protocol.is_device(role)) {
      to_stored(scheme, name, keys.public_key).write(out);
    }
  };
  const auto write_rows = [&](std::string_view role, const store::Database& database) {
    if (is_holder(role)) {
      store::OneTimeKeys::create(database);
    } else if (role == server_role) {
      store::BlockGallery::create(database, name);
    } else if (role == "dealer") {
      store::Dealer::create(database);
    }
  };
  create_parties(protocol, folder, {write_keys, write_rows});
}

Json facts(std::string_view role, const store::Database& database) {
  if (is_holder(role)) {
    Json all{{"one_time_keys_left", store::OneTimeKeys::keys_left(database)},
             {"next_key", store::OneTimeKeys::next_key(database)}};
    if (const store::Epochs epochs = store::epochs_in(database); !epochs.empty()) {
      all["epoch"] = to_text(epochs);
    }
    return all;
  }
  if (role == "dealer") {
    return {{"next_key", store::Dealer(database).next_key()}};
  }
  return role == server_role ? Server::facts(database) : Json::object();
}

std::vector<Exchange> exchanges() {
  const std::vector holders(holder_roles.begin(), holder_roles.end());
  std::vector<Exchange> all = identification::with_gallery_commands(
      {"enroller", "gate"},
      {
          {"enroll",
           {step({"enroller"}, "enroll", &Device::enrol),
            step({"server"}, "enroll", &Server::enrol)},
           {"enroller"}},
          {"match",
           {step({"gate"}, "encrypt", &Device::encrypt),
            step({"server"}, "evaluate", &Server::evaluate), step(holders, "share", &Holder::mask),
            step(holders, "share", &Holder::compare), step({"gate"}, "match", &Device::decide)},
           {"gate"}},
          {.steps = {step({"enroller"}, {}, &Device::look_for),
                     step({"server"}, {}, &Server::evaluate), step(holders, {}, &Holder::mask),
                     step(holders, {}, &Holder::compare), step({"enroller"}, {}, &Device::decide)},
           .starters = {"enroller"},
           .use = Exchange::vetting},
          // In place of the server's evaluate.
          {{},
           {step({"server"}, "scatter", &Server::scatter),
            step({"shard"}, "evaluate", &Shard::evaluate)}},
          {"keygen", {step({"dealer"}, "keygen", &Dealer::deal)}},
          {"keygen",
           {step(holders, "keygen", &Holder::take_pools),
            step({"server"}, "keygen", &Server::note_pools).if_present()}},
          {"gallery rekey",
           {step({"dealer"}, "gallery rekey", &Dealer::make_keys),
            step({"server"}, "gallery rekey", &Server::start_rekeying),
            step(holders, "gallery rekey", &Holder::reencrypt),
            step({"server"}, "gallery rekey", &Server::finish_rekeying),
            step({holders[0], holders[1], "gate", "enroller"}, "gallery rekey",
                 &Holder::take_update),
            step({"server"}, {}, &Server::report_rekeying)},
           {"server"}},
      });
  std::ranges::move(refill_exchanges(), std::back_inserter(all));
  return all;
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made{
      .roles = {role<Dealer>("dealer"), role<Device>("enroller", Role::device_with_keys),
                role<Device>("gate", Role::device_with_keys), role<Server>("server"),
                role<Holder>(holder_roles[0]), role<Holder>(holder_roles[1]),
                role<Shard>("shard", Role::shard)},
      .exchanges = exchanges(),
      .other_kinds = {file_kind(Roster::kind),
                      file_kind(SearchPlan::kind),
                      file_kind(identification::NewPublicKey::kind),
                      identification::block_kind,
                      {store::pool_piece_kind, FileKind::issued_key, false, "the holder"}},
      .create = create,
      .facts = facts,
      .upkeep = keep_pool_filled,
      .after_restore = after_restore,
      .retune = retune};
  return made;
}

}  // namespace fetool::monchi
