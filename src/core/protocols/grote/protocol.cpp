#include "core/protocols/grote/protocol.hpp"

#include "core/protocol/identification/exchanges.hpp"
#include "core/protocol/party_folder.hpp"
#include "core/protocols/grote/provider.hpp"
#include "core/protocols/grote/search_keys.hpp"
#include "core/protocols/grote/server.hpp"
#include "core/protocols/grote/settings.hpp"
#include "core/store/slot_counter.hpp"

namespace fetool::grote {
namespace {

void create(const Protocol& protocol, SetupFolder& folder) {
  const Scheme scheme(parameters_from_json(folder.setup().params));
  const NewKeys keys(scheme, 1);
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    if (role != server_role) {
      (role == provider_role ? keys.for_provider : keys.for_gate).write(out);
    }
  };
  const auto write_rows = [&](std::string_view role, const store::Database& database) {
    if (role == server_role) {
      store::BlockGallery::create(database, keys.name);
    } else if (role == provider_role) {
      store::SlotCounter::create(database);
    }
  };
  create_parties(protocol, folder, {write_keys, write_rows});
  folder.write("server/" + search_keys_file(keys.name), search_keys_kind, {{"key", keys.name}},
               [&](FileWriter& out) { write_search_keys(out, scheme, keys.search); });
}

Json facts(std::string_view role, const store::Database& database) {
  return role == server_role ? Server::facts(database) : Json::object();
}

std::vector<Exchange> exchanges() {
  return identification::with_gallery_commands(
      {"provider", "gate"}, {
                                {"enroll",
                                 {step({"provider"}, "enroll", &Provider::enrol),
                                  step({"server"}, "enroll", &Server::enrol)},
                                 {"provider"}},
                                {"match",
                                 {step({"gate"}, "encrypt", &Gate::encrypt),
                                  step({"server"}, "evaluate", &Server::evaluate),
                                  step({"provider"}, "match", &Provider::decide)},
                                 {"gate"}},
                                {.steps = {step({"provider"}, {}, &Provider::look_for),
                                           step({"server"}, {}, &Server::evaluate),
                                           step({"provider"}, {}, &Provider::decide)},
                                 .starters = {"provider"},
                                 .use = Exchange::vetting},
                                // In place of the server's evaluate.
                                {{},
                                 {step({"server"}, "scatter", &Server::scatter),
                                  step({"shard"}, "evaluate", &Shard::evaluate)}},
                                {"gallery rekey",
                                 {step({"server"}, "gallery rekey", &Server::start_rekeying),
                                  step({"provider"}, "gallery rekey", &Provider::reencrypt),
                                  step({"server"}, "gallery rekey", &Server::finish_rekeying),
                                  step({"gate", "provider"}, "gallery rekey", &Gate::take_update),
                                  step({"server"}, {}, &Server::report_rekeying)},
                                 {"server"}},
                            });
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made{
      .roles = {role<Provider>("provider"), role<Gate>("gate", Role::device_with_keys),
                role<Server>("server"), role<Shard>("shard", Role::shard)},
      .exchanges = exchanges(),
      .other_kinds = {file_kind(SearchPlan::kind),
                      file_kind(identification::NewPublicKey::kind),
                      identification::block_kind,
                      {search_keys_kind, FileKind::setup_key, false,
                       "anyone; the server needs it"}},
      .create = create,
      .facts = facts,
      .retune = retune};
  return made;
}

}  // namespace fetool::grote
