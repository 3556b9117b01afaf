#pragma once

#include "core/format/setup_folder.hpp"
#include "core/protocol/exchange.hpp"

namespace fetool {

namespace routes {
class Router;
}

// A party of a protocol, which setup gives a folder of this name.
struct Role {
  enum Kind {
    single,
    device,            // There may be many, which are added and revoked.
    device_with_keys,  // The same, but a new one copies the scheme's keys from an existing one.
    shard,             // Written by the server, and not by setup.
  };

  std::string_view name;
  std::unique_ptr<Party> (*open)(Site&, FileReader& key);
  Kind kind = single;

  bool is_device() const { return kind == device || kind == device_with_keys; }
};

template <class Kind>
Role role(std::string_view name, Role::Kind kind = Role::single) {
  return {name,
          [](Site& site, FileReader& key) -> std::unique_ptr<Party> {
            return std::make_unique<Kind>(site, key);
          },
          kind};
}

// The store of a party that is being restored, or whose folder lies beside such a one.
struct StoreAtRestore {
  std::string role;
  const store::Database* database;
  bool is_restored;
};

// All that the rest of the program knows of a protocol.
struct Protocol {
  std::vector<Role> roles;
  // The roles that keep a gallery, and say what devices may do. The first is the hub of the routes.
  std::vector<std::string_view> servers{server_role};
  std::vector<Exchange> exchanges;
  // The files that no step makes: stored ones, and messages that travel only inside others.
  std::vector<FileKind> other_kinds;
  // Writes the parties' folders.
  void (*create)(const Protocol&, SetupFolder&);
  // Optional: public facts about a party's store.
  Json (*facts)(std::string_view role, const store::Database&) = nullptr;
  // Optional: what a serving server does for itself around a search. It is called before one, when
  // only what is urgent should be done, and after. After a refusal, true means that the search is
  // now worth repeating.
  bool (*upkeep)(Party& server, routes::Router&, bool is_urgent,
                 const std::optional<Error>& refused) = nullptr;
  // Optional: what else a restore must change. It may return the refusal that a search would meet.
  std::optional<Error> (*after_restore)(const Setup&, std::span<const StoreAtRestore>) = nullptr;

  // Optional: sees the parameters that `gallery set` would lead to, and derives what follows from
  // them. A usage error if a gallery that was set up with `of_setup` cannot have them.
  void (*retune)(const Json& of_setup, Json& params) = nullptr;

  // Null if there is none of that name.
  const Role* find_role(std::string_view name) const;
  const Exchange* find_exchange(Exchange::Use use) const;
  bool is_device(std::string_view role) const;
  bool is_server(std::string_view role) const;
  std::string_view hub() const { return servers.front(); }
  std::vector<FileKind> kinds() const;
};

inline FileKind file_kind(const MessageKind& kind) {
  return {kind.name, FileKind::message, false, kind.holder};
}

}  // namespace fetool
