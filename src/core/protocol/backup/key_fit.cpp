#include "core/protocol/backup/key_fit.hpp"

#include <algorithm>

#include "core/protocol/backup/contents.hpp"
#include "core/protocol/identification/member.hpp"
#include "core/protocol/site.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/restores.hpp"

namespace fetool::backup {
namespace {

bool opens_with(const FileReader& key, const FileReader& first) {
  return !key.is_protected() ||
         (first.is_protected() &&
          protection_of(key).value("salt", Json()) == protection_of(first).value("salt", Json()));
}

// What one party has of the gallery's keys.
struct Held {
  bool has_key;
  std::int64_t oldest;
  bool was_restored;
};

std::optional<Held> held_by(Site& site, const FileReader& key, const std::string& name) {
  try {
    auto* member = dynamic_cast<identification::Member*>(&site.party(party_of(key.header())));
    if (member == nullptr) {
      return std::nullopt;
    }
    identification::Keyring keyring(*member);
    const auto database = store_beside(key);
    return Held{keyring.has(name), identification::generation_of(keyring.oldest()),
                database && store::last_restore(*database)};
  } catch (const Error&) {
    return std::nullopt;  // A neighbour's damage is for that neighbour's commands to report.
  }
}

std::string gallery_key_of(const FileReader& key, bool is_neighbour) {
  try {
    const auto database = store_beside(key);
    return database ? store::BlockGallery::key_name(*database) : "";
  } catch (const Error&) {
    if (!is_neighbour) {
      throw;
    }
    return "";
  }
}

}  // namespace

void add_keys_beside(const Protocol& protocol, const std::filesystem::path& folder,
                     std::deque<FileReader>& keys) {
  for (const Role& role : protocol.roles) {
    const Header& own = keys.front().header();
    if (role.kind != Role::single || role.name == party_of(own)) {
      continue;
    }
    try {
      FileReader key(Source::open(folder / role.name / party_key_name));
      if (key.header().setup == own.setup && party_of(key.header()) == role.name) {
        keys.push_back(std::move(key));
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that party is elsewhere
    }
  }
}

void require_keys_fit(const Protocol& protocol, std::deque<FileReader>& keys,
                      Passphrase& passphrase) {
  const auto server = std::ranges::find(
      keys, server_role, [](const FileReader& key) { return party_of(key.header()); });
  if (server == keys.end() || protocol.find_role(shard_role) == nullptr) {
    return;
  }
  const bool is_server = server == keys.begin();
  const std::string name = gallery_key_of(*server, !is_server);
  Site site(protocol, keys, passphrase, false);
  for (const FileReader& key : keys) {
    const std::string role = party_of(key.header());
    if (name.empty() || role == server_role || protocol.find_role(role)->kind != Role::single ||
        (!is_server && &key != &keys.front()) || !opens_with(key, keys.front())) {
      continue;
    }
    const std::optional<Held> held = held_by(site, key, name);
    const std::int64_t generation = identification::generation_of(name);
    if (!held || held->has_key) {
      continue;
    }
    if (held->oldest >= generation && is_server) {
      throw bad_input(
          "a re-keying has made this copy of the gallery useless: it is under the key of "
          "generation {}, which {} has erased",
          generation, role);
    }
    // Any other that is behind may be a copy that was left here when the party moved.
    if (held->oldest <= generation && held->was_restored) {
      throw bad_input(
          "a re-keying has made this copy of {} useless: it lacks the gallery's key, of "
          "generation {}",
          role, generation);
    }
  }
}

}  // namespace fetool::backup
