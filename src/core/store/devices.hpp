#pragma once

#include <optional>
#include <vector>

#include "core/format/identity.hpp"
#include "core/store/database.hpp"

namespace fetool::store {

struct Device {
  PublicIdentity identity;
  bool revoked = false;
};

// The capture devices and gates that a party knows. A revoked one stays listed, so that neither
// its name nor its key comes back.
class Devices {
 public:
  explicit Devices(const Database& database) : database_(database) {}

  // Bad input if the name or the key is known already.
  void add(const PublicIdentity& identity) const;
  // False if the name is unknown.
  bool revoke(const std::string& name) const;
  std::optional<Device> find(const std::string& name) const;
  std::vector<Device> list() const;

 private:
  Device read_row(const Query& row) const;

  const Database& database_;
};

}  // namespace fetool::store
