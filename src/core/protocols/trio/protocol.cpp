#include "core/protocols/trio/protocol.hpp"

#include "core/base/remedy.hpp"
#include "core/protocol/party_folder.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/trio/device.hpp"
#include "core/protocols/trio/repair.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/random/system.hpp"

namespace fetool::trio {
namespace {

constexpr std::string_view hub = server_roles[server_a];

void create(const Protocol& protocol, SetupFolder& folder) {
  const std::string name = identification::fresh_key_name(1);
  std::array<Seed, server_count> seeds;
  std::array<ServerKeys, server_count> keys;
  SealingKeys sealing{};
  for (std::size_t server = 0; server < server_count; ++server) {
    seeds[server] = random::fresh_seed();
    keys[server].sealing = random::fresh_seed();
    sealing[server] = box_opener(server, keys[server].sealing).public_part().sealing_key;
    for (std::size_t other = 0; other <= server; ++other) {
      keys[server].keys.with[other] = keys[other].keys.with[server] = random::fresh_seed();
    }
  }
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    if (protocol.is_server(role)) {
      escrow_of(seeds).write(out);
      keys[server_of(role)].stored(name).write(out);
    } else {
      stored_for_devices(name, sealing).write(out);
    }
  };
  const auto write_rows = [&](std::string_view role, const store::Database& database) {
    if (protocol.is_server(role)) {
      store::ShareGallery::create(database, name);
    }
  };
  create_parties(protocol, folder, {write_keys, write_rows}, [&](std::string_view role) {
    return protocol.is_server(role) ? seeds[server_of(role)] : random::fresh_seed();
  });
}

Json facts(std::string_view role, const store::Database& database) {
  if (server_of(role) == server_count) {
    return Json::object();
  }
  const store::ShareGallery::State state = store::ShareGallery::state(database);
  return {{"people", state.people},
          {"templates", state.rows},
          {"key_generation", identification::generation_of(state.key)},
          {"gallery_digest", gallery_digest(state)}};
}

// A restored server searches as it did before, and can only repeat what it sent then.
std::optional<Error> after_restore(const Setup& /*setup*/, std::span<const StoreAtRestore> stores) {
  const auto count = std::ranges::count_if(stores, [](const StoreAtRestore& store) {
    return store.is_restored && server_of(store.role) < server_count;
  });
  if (count != 1) {
    return std::nullopt;
  }
  return bad_input("if the gallery has changed since, this server is out of step with the others")
      .with_remedy(Remedy::bring_into_step);
}

bool has_eyes(const Json& params) {
  return params.contains("layout");
}

// `device` is the role that asks. Only the gate's steps are commands.
std::vector<Step> search_steps(std::string_view device) {
  const auto name = [&](std::string_view verb) { return device == "gate" ? verb : ""; };
  const std::vector holders{server_roles[server_a], server_roles[server_b]};
  return {step({device}, name("encrypt"), &Device::encrypt),
          step({server_roles.begin(), server_roles.end()}, name("evaluate"), &Server::evaluate),
          step(holders, name("share"), &Server::answer).only_if([](const Json& params) {
            return !has_eyes(params);
          }),
          step(holders, name("share"), &Server::open).only_if(has_eyes),
          step(holders, name("share"), &Server::conjoin).only_if(has_eyes),
          step({device}, name("match"), &Device::decide)};
}

std::vector<Exchange> exchanges() {
  const std::vector servers(server_roles.begin(), server_roles.end());
  const std::vector others{server_roles[server_b], server_roles[server_c]};
  const std::vector<std::string_view> devices{"enroller", "gate"};
  std::vector<Exchange> all{
      {"enroll",
       {step({"enroller"}, "enroll", &Device::enrol), step(others, {}, &Server::enrol_before_hub),
        step({hub}, {}, &Server::enrol)},
       {"enroller"}},
      {"match", search_steps("gate"), {"gate"}},
      {.steps = search_steps("enroller"), .starters = {"enroller"}, .use = Exchange::vetting},
      {"gallery remove",
       {step({hub}, {}, &Server::order_removal), step(others, {}, &Server::remove_before_hub),
        step({hub}, {}, &Server::take_removal)},
       {hub}},
      {"gallery rekey",
       {step({hub}, "gallery rekey", &Server::start_rekeying),
        step(others, "gallery rekey", &Server::offer_keys),
        step({hub}, "gallery rekey", &Server::finish_rekeying),
        step(others, "gallery rekey", &Server::take_update),
        step(devices, "gallery rekey", &Device::take_update).if_present(),
        step({hub}, {}, &Server::report_rekeying)},
       {hub}},
      {.steps = {step({hub}, {}, &Server::latest_update), step(devices, {}, &Device::take_update)},
       .starters = devices,
       .use = Exchange::catching_up},
      {"gallery check", {step(servers, "gallery check", &Server::check)}},
      {"gallery unlock", {step(servers, "gallery unlock", &Server::unlock)}},
      {"gallery split", {step(servers, "gallery split", &Server::split)}},
      // Each of these is only ever run alone.
      {{},
       {step(servers, "enroll", &Server::enrol), step(servers, "gallery remove", &Server::remove),
        step(servers, "gallery list", &Server::list),
        step(servers, "gallery repair", &Server::request_repair),
        step(servers, "gallery repair", &Server::give_part),
        step(servers, "gallery repair", &Server::take_parts),
        step(servers, "scatter", &Server::scatter),
        step({shard_role}, "evaluate", &Shard::evaluate),
        step({shard_role}, "gallery check", &Shard::check)}}};
  add_tuning_exchanges(all, servers);
  return all;
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made{
      .roles = {role<Device>("enroller", Role::device_with_keys),
                role<Device>("gate", Role::device_with_keys), role<Server>(server_roles[server_a]),
                role<Server>(server_roles[server_b]), role<Server>(server_roles[server_c]),
                role<Shard>(shard_role, Role::shard)},
      .servers = {server_roles.begin(), server_roles.end()},
      .exchanges = exchanges(),
      .other_kinds = {file_kind(Plan::kind),
                      {store::gallery_block_kind, FileKind::issued_key, false,
                       "one server and its shards; with another server's it gives the templates"}},
      .create = create,
      .facts = facts,
      .after_restore = after_restore,
      .retune = require_testable};
  return made;
}

}  // namespace fetool::trio
