#include "core/protocols/trio/key_file.hpp"

#include <algorithm>

#include "core/protocols/trio/settings.hpp"

namespace fetool::trio {

Identity box_opener(std::size_t server, const Seed& seed) {
  const std::string role(server_roles.at(server));
  return {role, role, seed};
}

PublicIdentity box_reader(std::size_t server, const PublicKey& key) {
  const std::string role(server_roles.at(server));
  return {role, role, {}, key};
}

Seed seed_of(std::initializer_list<ByteView> parts) {
  Digest digest = digest_of(parts);
  Seed seed;
  std::ranges::copy(digest, seed.begin());
  wipe(digest.data(), digest.size());
  return seed;
}

identification::StoredKey ServerKeys::stored(const std::string& name) const {
  ByteWriter out;
  for (const Seed& key : keys.with) {
    out.raw(key);
  }
  return {name, out.raw(sealing).take()};
}

ServerKeys ServerKeys::read(ByteReader in, std::size_t server) {
  ServerKeys own{{server}};
  for (Seed& key : own.keys.with) {
    in.fill(key);
  }
  in.fill(own.sealing);
  in.expect_end();
  return own;
}

identification::StoredKey stored_for_devices(const std::string& name, const SealingKeys& keys) {
  return {name, ByteWriter().raw(bytes_of(keys)).take()};
}

}  // namespace fetool::trio
