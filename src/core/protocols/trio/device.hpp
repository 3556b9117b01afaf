#pragma once

#include "core/protocol/arguments.hpp"
#include "core/protocol/identification/hits.hpp"
#include "core/protocol/samples.hpp"
#include "core/protocols/trio/upkeep_messages.hpp"

namespace fetool::trio {

// A gate or an enroller. Each has only the servers' public keys.
class Device : public Party {
 public:
  Device(Site& site, FileReader& key) : Party(site, key), keyring_(*this) {}

  Enrolment enrol(const Newcomers& people);
  Probe encrypt(const Probes& probes, const Claim& claim);
  Verdicts decide(const All<Answer>& answers, const Claim& claim, Lifetime lifetime,
                  const Awaited& awaited, const identification::HitCheck& hits);

  void take_update(const Verified<KeyUpdate>& update);
  bool is_behind(const std::string& gallery_key) override;

  // Of the keys that it has.
  Address address();

 private:
  identification::Keyring keyring_;
};

}  // namespace fetool::trio
