#include "core/store/devices.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::store {

void Devices::add(const PublicIdentity& identity, Rights rights) const {
  ByteWriter bytes;
  identity.write(bytes);
  if (database_.run("INSERT OR IGNORE INTO devices VALUES (?, ?, ?, 0, 0, 0)", identity.name,
                    identity.verifying_key, bytes.view()) == 0) {
    throw bad_input("{}: already lists the device {}", database_.path(), in_quotes(identity.name))
        .with_hint("a new device needs a new name, even in place of a revoked one");
  }
  set_rights(identity.name, rights);
}

void Devices::set_rights(const std::string& name, Rights rights) const {
  database_.run("UPDATE devices SET may_enroll = ?, quota = ? WHERE name = ?",
                std::int64_t{rights.may_enrol ? 1 : 0}, rights.quota, name);
}

bool Devices::revoke(const std::string& name) const {
  return database_.run("UPDATE devices SET revoked = 1 WHERE name = ?", name) > 0;
}

Device Devices::read_row(const Query& row) const {
  ByteReader in(row.bytes(0), database_.path());
  return {PublicIdentity::read(in), row.count(1, 1) != 0, {row.count(2, 1) != 0, row.count(3)}};
}

std::optional<Device> Devices::find(const std::string& name) const {
  Query row = database_.query(
      "SELECT identity, revoked, may_enroll, quota FROM devices WHERE name = ?", name);
  return row.next() ? std::optional(read_row(row)) : std::nullopt;
}

std::vector<Device> Devices::list() const {
  std::vector<Device> devices;
  for (Query rows = database_.query(
           "SELECT identity, revoked, may_enroll, quota FROM devices ORDER BY rowid");
       rows.next();) {
    devices.push_back(read_row(rows));
  }
  return devices;
}

}  // namespace fetool::store
