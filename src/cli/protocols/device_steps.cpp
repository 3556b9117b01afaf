#include "cli/protocols/device_steps.hpp"

#include <algorithm>

#include "cli/commands/call.hpp"
#include "cli/commands/results.hpp"
#include "cli/protocols/new_passphrase.hpp"
#include "cli/protocols/party_stores.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/protocol/party_folder.hpp"
#include "core/protocol/site.hpp"
#include "core/random/system.hpp"
#include "core/store/devices.hpp"
#include "core/store/log.hpp"

namespace fetool {
namespace {

constexpr OptionSpec may_enroll_option{"may-enroll", "", "let the device enrol people"};
constexpr OptionSpec may_not_enroll_option{"may-not-enroll", "", "take that permission away"};
constexpr OptionSpec quota_option{"quota", "N",
                                  "the most probes an hour; 0 for no limit (at first: 10000)"};

// `rights`, with the changes that the options ask for.
store::Rights chosen_rights(const Call& call, std::string_view role, store::Rights rights) {
  const bool allowed = call.options.has(may_enroll_option.name);
  const bool forbidden = call.options.has(may_not_enroll_option.name);
  if (allowed && forbidden) {
    throw usage_error("--may-enroll and --may-not-enroll contradict each other");
  }
  if (allowed && !takes_part(*call.workflow.protocol, role, "enroll")) {
    call.console.warn(fmt::format("--may-enroll does nothing, as no {} of {} can enrol people",
                                  role, call.workflow.name));
  }
  return {allowed || (rights.may_enrol && !forbidden),
          call.options.integer(quota_option.name, 0, store::Policy::highest_quota)
              .value_or(rights.quota)};
}

// A device that can do nothing but enrol is added for that.
store::Rights first_rights(const Call& call, std::string_view role) {
  return chosen_rights(call, role,
                       {.may_enrol = !takes_part(*call.workflow.protocol, role, "match")});
}

void list_device(const store::Database& database, const PublicIdentity& device,
                 store::Rights rights) {
  store::Devices(database).add(device, rights);
  store::Log(database).add({"device-added", device.name});
}

Error unknown_device(const std::string& name) {
  return bad_input("no device is called {}", in_quotes(name))
      .with_hint("`fetool device list` shows them");
}

// The one party that -k names, or all those of a whole folder.
class Parties {
 public:
  explicit Parties(Call& call)
      : site_(*call.workflow.protocol, call.keys, call.passphrase, call.command.party == everyone) {
    for (const FileReader& key : call.keys) {
      all_.emplace_back(site_.party(party_of(key.header())));
    }
  }

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  Party& front() const { return all_.front(); }

 private:
  Site site_;
  std::vector<std::reference_wrapper<Party>> all_;
};

// Makes a change at every party, and commits none until all have accepted it.
template <class Change, class BeforeCommit>
void change_lists(const Parties& parties, Change change, BeforeCommit before_commit) {
  std::deque<store::Transaction> transactions;
  for (Party& party : parties) {
    transactions.emplace_back(party.database());
    change(party.database());
  }
  const SignalsHeld held;
  before_commit();
  for (store::Transaction& transaction : transactions) {
    transaction.commit();
  }
}

const Role& chosen_role(const Call& call, const Party& maker) {
  std::vector<std::string> names;
  for (const Role& role : call.workflow.protocol->roles) {
    if (role.is_device()) {
      names.emplace_back(role.name);
    }
  }
  std::optional<std::string> name = call.options.choice("role", names);
  if (!name && call.keys.size() == 1 && call.workflow.protocol->is_device(maker.role())) {
    name = maker.role();
  }
  if (!name && names.size() > 1) {
    throw usage_error("--role is required").with_hint("choose from " + join(names, ", "));
  }
  return *std::ranges::find(call.workflow.protocol->roles, name.value_or(names.front()),
                            &Role::name);
}

void require_free_name(const Call& call, const std::string& name) {
  if (std::ranges::count(call.workflow.protocol->roles, name, &Role::name) > 0 ||
      name == "tokens") {
    throw bad_input("the name {} is taken", in_quotes(name));
  }
}

PublicIdentity read_device(FileReader& file) {
  ByteReader in = file.fields();
  PublicIdentity device = PublicIdentity::read(in);
  in.expect_end();
  file.finish();
  return device;
}

bool lists(const store::Devices& devices, const PublicIdentity& device) {
  const auto found = devices.find(device.name);
  return found && !found->revoked && found->identity.verifying_key == device.verifying_key;
}

// An interrupted command may have reached some of the parties already.
void add_where_missing(const Parties& parties, const PublicIdentity& device, store::Rights rights) {
  const auto add = [&](const store::Database& database) {
    if (!lists(store::Devices(database), device)) {
      list_device(database, device, rights);
    }
  };
  change_lists(parties, add, [] {});
}

void accept_device(Call& call, const Parties& parties) {
  if (!call.request.operands.empty() || call.request.output) {
    throw usage_error("--identity takes the place of a name and -o");
  }
  FileReader file = call.open_option("identity", "identity");
  const PublicIdentity device = read_device(file);
  if (!call.workflow.protocol->is_device(device.role)) {
    throw bad_input("{}: is the {}, which is not a device", file.name(), device.role);
  }
  require_free_name(call, device.name);
  if (std::ranges::all_of(
          parties, [&](Party& party) { return lists(store::Devices(party.database()), device); })) {
    throw bad_input("{}: already lists the device {}", parties.front().database().path(),
                    in_quotes(device.name));
  }
  add_where_missing(parties, device, first_rights(call, device.role));
  call.console.note(fmt::format("added the device {}", device.name));
}

std::string folder_for_device(const Call& call, const Party& maker, const std::string& name) {
  if (!call.request.output && call.command.party != everyone) {
    throw usage_error("device add needs -o, with the new device's folder");
  }
  return call.request.output.value_or(folder_of(maker.folder()) / name);
}

// A new device's folder holds this file until the parties list the device. Only its maker can work
// out the contents, so no other folder passes for one that an interrupted command left.
constexpr std::string_view unlisted_mark = ".unlisted";

Seed unlisted_proof(const Party& maker, const PublicIdentity& device) {
  return maker.derived_seed("fetool unlisted device", device.verifying_key);
}

// The device that an interrupted run of the same command wrote to `target`.
std::optional<PublicIdentity> unlisted_device(const Party& maker,
                                              const std::filesystem::path& target,
                                              const std::string& name, const Role& role,
                                              bool protect) {
  if (!std::filesystem::exists(target / unlisted_mark)) {
    return std::nullopt;
  }
  FileReader file(Source::open(target / "identity.pub"));
  PublicIdentity device = read_device(file);
  const bool is_same =
      device.name == name && device.role == role.name &&
      FileReader(Source::open(target / party_key_name)).is_protected() == protect &&
      std::ranges::equal(Source::open(target / unlisted_mark).peek(sizeof(Seed)),
                         unlisted_proof(maker, device));
  return is_same ? std::optional(std::move(device)) : std::nullopt;
}

PartyContents inherited_keys(const Role& role, const Parties& parties) {
  if (role.kind != Role::device_with_keys) {
    return {};
  }
  const auto sibling = std::ranges::find(parties, role.name, &Party::role);
  if (sibling == parties.end()) {
    throw usage_error("a new {} copies keys that only another {} holds", role.name, role.name)
        .with_hint("make it with -k naming one, then add it here with --identity");
  }
  return {[&keys = sibling->get().scheme_keys()](std::string_view, ChunkWriter& out) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      out.chunk(keys[index]);
    }
  }};
}

void make_device(Call& call, const Parties& parties, const std::string& name, const Role& role,
                 const std::string& target, Passphrase* passphrase, store::Rights rights) {
  if (std::filesystem::exists(target) && !std::filesystem::is_empty(target)) {
    throw usage_error("{}: already exists", target);
  }
  Party& maker = parties.front();
  const Seed seed = random::fresh_seed();
  const PublicIdentity device = Identity(name, std::string(role.name), seed).public_part();
  std::vector<PublicIdentity> known = maker.fixed_parties();
  for (const store::Device& other : store::Devices(maker.database()).list()) {
    if (!other.revoked && other.identity.name != name) {
      known.push_back(other.identity);
    }
  }
  known.push_back(device);

  SetupFolder folder(target, call.workflow.kinds, call.setup(), passphrase);
  write_party(*call.workflow.protocol, folder, "", device, seed, known,
              inherited_keys(role, parties));
  OutputFile mark(folder.draft() / unlisted_mark, {.secret = true});
  mark.write(unlisted_proof(maker, device));
  mark.commit();
  change_lists(
      parties, [&](const store::Database& database) { list_device(database, device, rights); },
      [&] { folder.commit({}, false); });
}

void add_device(Call& call) {
  const Parties parties(call);
  if (call.options.has("identity")) {
    accept_device(call, parties);
    return;
  }
  const std::vector<std::string>& words = call.request.operands;
  if (words.size() != 1 || !is_party_name(words.front())) {
    throw usage_error("device add takes one name, of letters, digits, '.', '_' and '-'");
  }
  const std::string& name = words.front();
  require_free_name(call, name);
  const Party& maker = parties.front();
  const Role& role = chosen_role(call, maker);
  const std::string target = folder_for_device(call, maker, name);
  const store::Rights rights = first_rights(call, role.name);

  Passphrase own = passphrase_from(call.options.text("new-passphrase-file"), call.console);
  Passphrase* passphrase = nullptr;
  const bool is_maker_protected = std::ranges::any_of(call.keys, &FileReader::is_protected);
  // One that stays in the whole folder is like those that setup put there. One that leaves is less
  // safe than its maker, and must not carry that one's passphrase.
  const bool inherits = is_maker_protected && !call.request.output;
  if (wants_new_passphrase(call.options, is_maker_protected && !inherits, "the new device")) {
    passphrase = &own;
  } else if (inherits && !call.options.has(no_passphrase_option.name)) {
    passphrase = &call.passphrase;
  }

  settle_leftovers(folder_of(target));
  settle_leftovers(target);
  if (const auto device = unlisted_device(maker, target, name, role, passphrase != nullptr)) {
    add_where_missing(parties, *device, rights);
  } else {
    make_device(call, parties, name, role, target, passphrase, rights);
  }
  std::filesystem::remove(std::filesystem::path(target) / unlisted_mark);
  call.console.note(
      call.command.party == everyone
          ? fmt::format("wrote {}", target)
          : fmt::format("wrote {0}; any other party accepts it after `fetool device add --identity "
                        "{0}/identity.pub`",
                        target));
  const bool gave_rights =
      call.options.has(may_enroll_option.name) || call.options.has(quota_option.name);
  if (gave_rights && call.command.party != everyone &&
      !call.workflow.protocol->is_server(call.command.party)) {
    call.console.warn("--may-enroll and --quota count only at the server, so give them there too");
  }
}

// Null where the server's list is not at hand, or the device's role has no use for the right.
Json rights_to_json(const Call& call, std::string_view role,
                    const std::optional<store::Rights>& rights) {
  return {
      {"may_enroll",
       rights ? Json(rights->may_enrol && takes_part(*call.workflow.protocol, role, "enroll"))
              : Json()},
      {"quota", rights && takes_part(*call.workflow.protocol, role, "match") ? Json(rights->quota)
                                                                             : Json()}};
}

void write_device(Call& call, const store::Device& device,
                  const std::optional<store::Rights>& at_server) {
  const PublicIdentity& identity = device.identity;
  const std::string status = device.revoked ? "revoked" : "active";
  const std::string key = to_hex(identity.verifying_key);
  const Json rights = rights_to_json(call, identity.role, at_server);
  std::vector<std::string> fields{identity.name, identity.role, status, key};
  if (call.options.has("long")) {
    const Json& may_enroll = rights["may_enroll"];
    fields.emplace_back(
        may_enroll.is_null()
            ? ""
            : (may_enroll == true ? may_enroll_option : may_not_enroll_option).name);
    fields.push_back(rights["quota"].is_null() ? "" : json_line(rights["quota"]));
  }
  Json line{{"name", identity.name}, {"role", identity.role}, {"status", status}, {"key", key}};
  line.update(rights);
  write_line(call, join(fields, "\t"), line);
}

// In a whole folder, a device counts as revoked if any party has revoked it.
void list_devices(Call& call) {
  std::vector<store::Device> all;
  std::map<std::string, std::optional<store::Rights>> at_server;
  for (Party& party : Parties(call)) {
    for (store::Device& device : store::Devices(party.database()).list()) {
      if (call.workflow.protocol->is_server(party.role())) {
        at_server[device.identity.name] = device.rights;
      }
      const auto same = std::ranges::find(all, device.identity.name,
                                          [](const auto& seen) { return seen.identity.name; });
      if (same == all.end()) {
        all.push_back(std::move(device));
      } else {
        same->revoked = same->revoked || device.revoked;
      }
    }
  }
  for (const store::Device& device : all) {
    write_device(call, device, at_server[device.identity.name]);
  }
}

void change_rights(const Call& call, const store::Database& database) {
  const store::Devices devices(database);
  for (const std::string& name : call.request.operands) {
    const auto device = devices.find(name);
    if (!device) {
      throw unknown_device(name);
    }
    if (device->revoked) {
      throw refusal("the device {} has been revoked", in_quotes(name));
    }
    const store::Rights rights = chosen_rights(call, device->identity.role, device->rights);
    devices.set_rights(name, rights);
    store::Log(database).add(
        {"device-set", name,
         fmt::format("{}, quota {}",
                     (rights.may_enrol ? may_enroll_option : may_not_enroll_option).name,
                     rights.quota)});
  }
}

void set_devices(Call& call) {
  if (call.request.operands.empty() || call.options.names().empty()) {
    throw usage_error(
        "device set needs a device's name, and --may-enroll, --may-not-enroll or --quota");
  }
  Site site(*call.workflow.protocol, call.keys, call.passphrase, false);
  std::deque<store::Transaction> transactions;
  for (const std::string_view server : site.protocol().servers) {
    if (site.has(server)) {
      transactions.emplace_back(site.party(server).database());
      change_rights(call, site.party(server).database());
    }
  }
  std::ranges::for_each(transactions, &store::Transaction::commit);
  call.console.note("changed " + join(call.request.operands, ", "));
}

void revoke_devices(Call& call) {
  if (call.request.operands.empty()) {
    throw usage_error("device revoke needs a device's name");
  }
  const Parties parties(call);
  std::vector<std::string> unknown = call.request.operands;
  change_lists(
      parties,
      [&](const store::Database& database) {
        for (const std::string& name : call.request.operands) {
          if (store::Devices(database).revoke(name)) {
            store::Log(database).add({"revocation", name});
            std::erase(unknown, name);
          }
        }
      },
      [&] {
        if (!unknown.empty()) {
          throw unknown_device(unknown.front());
        }
      });
  call.console.note("revoked " + join(call.request.operands, ", "));
}

}  // namespace

void add_device_commands(Workflow& workflow) {
  const OptionSpecs adding{
      {"identity", "FILE", "the identity.pub of a device made elsewhere"},
      {"role", "ROLE", "the kind of device, where the protocol has several"},
      may_enroll_option,
      quota_option,
      {"new-passphrase-file", "FILE", "protect the new device with this passphrase"},
      protect_option,
      no_passphrase_option};
  const OptionSpecs listing{{"long", "", "also print whether each may enrol, and its quota"}};
  const OptionSpecs setting{may_enroll_option, may_not_enroll_option, quota_option};
  std::vector<std::string_view> deciding = workflow.protocol->servers;
  if (deciding.size() > 1) {
    deciding.push_back(everyone);
  }
  for (const std::string_view party : deciding) {
    workflow.commands.push_back({party, "device set", operands, nothing, setting, set_devices});
  }
  for (const std::string_view party : parties_with_stores(*workflow.protocol)) {
    workflow.commands.push_back({party, "device add", operands, new_folder, adding, add_device});
    workflow.commands.push_back({party, "device list", nothing, results, listing, list_devices});
    workflow.commands.push_back({party, "device revoke", operands, nothing, {}, revoke_devices});
  }
}

}  // namespace fetool
