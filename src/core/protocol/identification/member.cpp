#include "core/protocol/identification/member.hpp"

#include "core/protocol/identification/server.hpp"
#include "core/protocol/site.hpp"

namespace fetool::identification {

void Member::take_update(const Verified<KeyUpdate>& update) {
  const StoredKey key = update->key.open(*this);
  if (site().protocol().is_device(role())) {
    keyring_.replace(key);
  } else {
    keyring_.erase_before(key.name);
  }
  log_alone(*this, [](const store::Log& log) { log.add({"rekeying"}); });
}

std::string Member::key_in_use(store::Access access) {
  if (auto* server = site().beside<Server>(server_role)) {
    return server->gallery(access).key_name();
  }
  // Any newer key belongs to a re-keying that the server has yet to confirm.
  return keyring_.oldest();
}

SecretBytes Member::public_key_bytes(const std::string& name) {
  if (auto* server = site().beside<Server>(server_role); server != nullptr && !keyring_.has(name)) {
    if (StoredKey latest = server->latest_public_key(); latest.name == name) {
      return std::move(latest.bytes);
    }
  }
  return ByteWriter().raw(keyring_.fields_of(name).rest()).take();
}

}  // namespace fetool::identification
