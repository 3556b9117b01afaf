#pragma once

#include "core/protocol/party.hpp"
#include "core/store/clock.hpp"

// What a server lets a listed device do. It asks within the transaction that does the work, since
// the wait for that can be long, and the operator may act meanwhile.
namespace fetool {

// Refused by policy if the sender is a device that is revoked, or may not enrol people.
void require_may_enrol(Party& server, const std::string& sender);

// The probes of one message, as the quotas count them.
struct ProbeCount {
  std::string device;
  std::int64_t probes = 1;
  std::string claimed_id;  // Only where no lockout guards it.

  // Refused by policy if either would be over its quota. Parties that are together have none.
  void spend(Party& server, store::Time time) const;
  // Takes the time that `spend` had.
  void refund(Party& server, store::Time time) const;
};

}  // namespace fetool
