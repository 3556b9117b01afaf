#include "core/protocol/permissions.hpp"

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/store/devices.hpp"
#include "core/store/policy.hpp"
#include "core/store/quotas.hpp"

namespace fetool {

void require_may_enrol(Party& server, const std::string& sender) {
  server.peer(sender);
  if (const auto device = store::Devices(server.database()).find(sender);
      device && !device->rights.may_enrol) {
    throw refusal("the device {} may not enrol people", in_quotes(sender))
        .with_remedy(Remedy::allow_enrolment, {sender});
  }
}

void ProbeCount::spend(Party& server, store::Time time) const {
  if (server.site().together()) {
    return;
  }
  const store::Database& database = server.database();
  // A party that enrols and is no device has no row of its own.
  const auto listed = store::Devices(database).find(device);
  store::Quotas(database, store::Quotas::of_devices, time)
      .spend(device, probes, listed ? listed->rights.quota : store::Rights().quota);
  if (!claimed_id.empty()) {
    store::Quotas(database, store::Quotas::of_ids, time)
        .spend(claimed_id, probes, store::Policy::of(database).id_quota);
  }
}

void ProbeCount::refund(Party& server, store::Time time) const {
  store::Quotas(server.database(), store::Quotas::of_devices, time).refund(device, probes);
  store::Quotas(server.database(), store::Quotas::of_ids, time).refund(claimed_id, probes);
}

}  // namespace fetool
