#pragma once

#include <optional>
#include <vector>

#include "core/format/identity.hpp"
#include "core/store/database.hpp"

namespace fetool::store {

// What a device may do. Only the server's list of devices decides that.
struct Rights {
  // A busy door lets someone in every three seconds, which is 1,200 an hour.
  static constexpr std::int64_t usual_quota = 10'000;

  bool may_enrol = true;
  std::int64_t quota = usual_quota;  // Probes an hour; 0 is no limit.
};

struct Device {
  PublicIdentity identity;
  bool revoked = false;
  Rights rights;
};

// The capture devices and gates that a party knows. A revoked one stays listed, so that neither
// its name nor its key comes back.
class Devices {
 public:
  explicit Devices(const Database& database) : database_(database) {}

  // Bad input if the name or the key is known already.
  void add(const PublicIdentity& identity, Rights rights = {}) const;
  void set_rights(const std::string& name, Rights rights) const;
  // False if the name is unknown.
  bool revoke(const std::string& name) const;
  std::optional<Device> find(const std::string& name) const;
  std::vector<Device> list() const;

 private:
  Device read_row(const Query& row) const;

  const Database& database_;
};

}  // namespace fetool::store
